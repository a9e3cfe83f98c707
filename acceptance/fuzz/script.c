#include "acceptance/fuzz/script.h"

#include "acceptance/fuzz/fuzz.h"
#include "base/encoding.h"
#include "base/limits.h"
#include "base/os.h"
#include "client/url.h"
#include "protocol/codec.h"

#include <stdlib.h>
#include <string.h>

#define LOGIN_HOST "login.microsoftonline.com"

static struct script *current;

/* A token's last part names its audience. */
static const struct {
    const char *host_end, *audience;
} audiences[] = {
    {"//graph.microsoft.com", "graph.microsoft.com"},
    {"//management.azure.com", "management.azure.com"},
    {".vault.azure.net", "vault.azure.net"},
    {".core.windows.net", "storage.azure.com"},
    {".azconfig.io", "appconfig.azure.com"},
    {".azurecr.io", "containerregistry.azure.net"},
};

static struct http_reply issue_token(struct arena *arena, const char *form)
{
    static const char claims[] = "{\"oid\":\"" SCRIPT_GUID "\",\"tid\":\"" SCRIPT_GUID "\"}";
    size_t audience = 0;
    while (!strstr(form, audiences[audience].audience))
        REQUIRE(++audience < ARRAY_LENGTH(audiences));
    const char *body = text_format(arena, "{\"access_token\":\"e30.%s.%s%zu\",\"expires_in\":3600}",
                                   base64_encode(arena, claims, strlen(claims), BASE64_URL),
                                   current->mark, audience);
    return (struct http_reply){.status = 200, .body = body, .body_size = strlen(body)};
}

static void check_request(struct arena *arena, const struct http_request *request,
                          const struct url *url)
{
    size_t audience = 0;
    while (!text_ends_fold(url->origin, audiences[audience].host_end))
        REQUIRE(++audience < ARRAY_LENGTH(audiences));
    REQUIRE(text_equal(url->scheme, "https") && !url->has_user_info);

    const char *sent = text_format(arena, "%s %s", text_join(arena, request->headers, " "),
                                   request->body ? request->body : "");
    const char *token = strstr(sent, current->mark);
    REQUIRE(!token || strtoul(token + strlen(current->mark), NULL, 10) == audience);
    REQUIRE(!request->method || text_equal(request->method, "GET") ||
            text_equal(request->method, "HEAD") ||
            text_ends_fold(url->path, "/checkNameAvailability") ||
            (text_ends_fold(url->host, ".azurecr.io") && text_starts_fold(url->path, "/oauth2/")));
}

static struct http_reply next_reply(struct arena *arena)
{
    /* However the replies lead on, one sample must end. */
    REQUIRE(current->used < (size_t)10 * LIMIT_PAGES);
    size_t index = current->used++;
    if (index >= current->replies.count)
        index = current->replies.count - 1;

    struct text_list parts = text_split(arena, current->replies.items[index], '\t');
    char *body = NULL;
    long status = strtol(parts.items[0], &body, 10);
    if (status < 100 || status > 999)
        return (struct http_reply){.failure = HTTP_BROKEN, .failure_text = "cut off", .body = ""};
    current->gave_success |= status / 100 == 2;
    current->gave_not_found |= status == 404;
    body += *body == ' ';
    return (struct http_reply){.status = status,
                               .headers = {parts.items + 1, parts.count - 1},
                               .body = text_copy(arena, body),
                               .body_size = strlen(body)};
}

typeof(probe_send) scripted_send __asm__("__wrap_probe_send");
typeof(os_run_program) scripted_run __asm__("__wrap_os_run_program");

struct http_reply scripted_send(struct probe *probe, const struct http_request *request,
                                const struct budget *budgets, size_t count)
{
    (void)budgets;
    (void)count;
    struct url url;
    if (current->signed_in) {
        REQUIRE(url_parse(probe->arena, request->url, &url));
        if (text_equal(url.host, LOGIN_HOST))
            return issue_token(probe->arena, request->body);
        check_request(probe->arena, request, &url);
    }
    struct http_reply reply = next_reply(probe->arena);
    REQUIRE(http_retry_after_ms(&reply) >= 0 && http_retry_after_ms(&reply) <= 300000);
    return reply;
}

struct os_program_result scripted_run(struct context *context, struct arena *arena,
                                      const char *const *arguments, size_t output_limit)
{
    (void)context;
    (void)arguments;
    (void)output_limit;
    struct http_reply reply = next_reply(arena);
    return (struct os_program_result){PROGRAM_EXITED, reply.status != 200, reply.body, reply.body};
}

static void free_client(void *client)
{
    client_free(client);
}

struct client *script_start(struct arena *arena, struct script *script, const char *settings)
{
    clearenv(); /* or a login of whoever runs this would count */
    current = script;
    script->mark = guid_random(arena);
    settings = text_replace(arena, settings, *SCRIPT_SECRET, script->mark);
    const char *json =
        text_format(arena,
                    "{%s,\"tenant_id\":\"" SCRIPT_GUID "\",\"subscription_id\":\"" SCRIPT_GUID
                    "\",\"client_id\":\"" SCRIPT_GUID "\"}",
                    settings);
    struct diags diags = {.arena = arena};
    struct client *client =
        client_new(codec_read_json(&provider_schema.block, json, strlen(json), &diags));
    REQUIRE(diags.count == 0);
    arena_defer(arena, free_client, client);
    return client;
}

void script_check_finding(struct arena *arena, struct finding finding)
{
    REQUIRE(!finding.missing || finding.answer == ANSWER_NOT_YET);
    REQUIRE(!finding.over_limit || finding.answer == ANSWER_NONE);
    if (finding.answer == ANSWER_YES)
        return;
    REQUIRE(!text_is_empty(finding.what));
    const char *shown = text_format(arena, "%s %s", finding_describe(arena, finding),
                                    finding.advice ? finding.advice : "");
    REQUIRE(!strstr(shown, current->mark));
    for (char *line_end; (line_end = strchr(shown, '\n'));)
        *line_end = ' ';
    REQUIRE(fuzz_is_one_line(arena, shown));
}
