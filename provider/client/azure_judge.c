#include "client/azure_judge.h"

#include "base/encoding.h"

#include <string.h>

const char *service_name(enum service service)
{
    static const char *const names[] = {
        [SERVICE_GRAPH] = "Microsoft Graph",
        [SERVICE_ARM] = "Resource Manager",
        [SERVICE_VAULT] = "Key Vault",
        [SERVICE_STORAGE] = "Storage",
        [SERVICE_APP_CONFIG] = "App Configuration",
        [SERVICE_REGISTRY] = "Container Registry",
    };
    return names[service];
}

static const char *storage_error_code(struct arena *arena, const struct http_reply *http)
{
    const char *code = http_header(http, "x-ms-error-code");
    const char *element = code ? NULL : strstr(http->body, "<Code>");
    if (!element)
        return code;
    element += strlen("<Code>");
    return text_copy_bytes(arena, element, strcspn(element, "<"));
}

static const char *error_code(struct arena *arena, enum service service,
                              const struct azure_reply *reply)
{
    const char *code = json_text(reply->json, "error.code");
    if (service == SERVICE_REGISTRY)
        code = json_text(cJSON_GetArrayItem(json_at(reply->json, "errors"), 0), "code");
    else if (service == SERVICE_STORAGE && !code)
        code = storage_error_code(arena, &reply->http);
    return finding_identifier(code);
}

static const char another_tenant[] =
    "The login is for another tenant or cloud than the one that holds it. Check tenant_id, "
    "subscription_id and environment.";

/* The first row that fits decides. */
static const struct verdict {
    long status;      /* 0 for any */
    const char *code; /* NULL for any */
    bool graph_only;
    enum answer answer;
    const char *what; /* follows the service's name */
    const char *advice;
} verdicts[] = {
    {.status = 404,
     .answer = ANSWER_NOT_YET,
     .what = "does not have it",
     .advice = "It has not replicated yet, or was deleted, or the ID is mistyped or belongs to "
               "another tenant. If it is only slow, raise timeout."},
    {.status = 403,
     .graph_only = true,
     .answer = ANSWER_NEVER,
     .what = "does not let the caller read it",
     .advice =
         "Grant the caller the Graph permission to read this kind of object, such as "
         "Application.Read.All, Group.Read.All or User.Read.All. A sign_in block needs none."},
    {.status = 403,
     .answer = ANSWER_NOT_YET,
     .what = "refuses the caller",
     .advice = "The caller's role has not arrived yet, or it has none that allows this read."},
    {.status = 401,
     .code = "Authorization_IdentityNotFound",
     .answer = ANSWER_NOT_YET,
     .what = "does not know the caller's own service principal",
     .advice = "It has not replicated yet, or the application has none in this tenant."},
    {.code = "InvalidAuthenticationTokenTenant",
     .answer = ANSWER_NEVER,
     .what = "wants a token from another tenant",
     .advice = another_tenant},
    {.code = "InvalidAuthenticationTokenAudience",
     .answer = ANSWER_NEVER,
     .what = "wants a token for another audience",
     .advice = another_tenant},
    {.status = 401,
     .answer = ANSWER_NONE,
     .what = "does not accept the caller's token",
     .advice = another_tenant},
    {.status = 409, .answer = ANSWER_NONE, .what = "is busy with it"},
    {.answer = ANSWER_NEVER,
     .what = "rejects the request",
     .advice = "Check the ID for a slip, such as a wrong type or a missing segment."},
};

static struct finding judge_error(struct arena *arena, enum service service, struct finding finding)
{
    const struct verdict *verdict = verdicts;
    while ((verdict->status && verdict->status != finding.status) ||
           (verdict->code && !text_equal_fold(verdict->code, finding.code)) ||
           (verdict->graph_only && service != SERVICE_GRAPH))
        verdict++;
    finding = finding_revise(finding, verdict->answer,
                             text_format(arena, "%s %s", service_name(service), verdict->what),
                             verdict->advice);
    finding.missing = finding.status == 404;
    return finding;
}

/* Key Vault and Storage refuse a token from another tenant as they refuse an expired one. Only
 * their challenge, as in "Bearer authorization=https://LOGIN/TENANT", tells the two apart. */
static const char *tenant_wanted_instead(struct arena *arena, const struct azure_reply *reply)
{
    const char *challenge = http_header(&reply->http, "WWW-Authenticate");
    if (reply->http.status != 401 || !text_starts_fold(challenge, "Bearer authorization"))
        return NULL;
    struct text_list parts = text_split(arena, challenge, '/');
    const char *rest = parts.count > 3 ? parts.items[3] : "";
    const char *tenant = guid_parse(arena, text_copy_bytes(arena, rest, strcspn(rest, "\", ")));
    return reply->token.tenant_id && !text_equal(tenant, reply->token.tenant_id) ? tenant : NULL;
}

static struct finding judge_unreadable(struct arena *arena, enum service service,
                                       const struct http_reply *http, struct finding finding)
{
    bool over_limit = json_is_over_limit(http->body, http->body_size);
    const char *what =
        over_limit
            ? text_format(arena, "%s sent JSON over the limit of %d levels or %d values",
                          service_name(service), JSON_MAX_DEPTH, JSON_MAX_VALUES)
            : text_format(arena, "%s sent a reply that cannot be read", service_name(service));
    finding = finding_revise(finding, ANSWER_NONE, what,
                             "A proxy or a gateway may be answering in its place.");
    finding.over_limit = over_limit;
    return finding;
}

void azure_judge(struct probe *probe, const struct azure_request *request,
                 struct azure_reply *reply)
{
    struct arena *arena = probe->arena;
    const struct http_reply *http = &reply->http;
    reply->json = json_parse(arena, http->body, http->body_size);
    reply->finding = probe_judge_transport(probe, http, service_name(request->service));
    if (http->status >= 400)
        reply->finding.code = error_code(arena, request->service, reply);
    if (reply->finding.answer != ANSWER_YES)
        return;

    /* While it lags, Resource Manager has been seen to answer 200 with nothing, or with "{}". */
    bool is_object = cJSON_IsObject(reply->json) && reply->json->child;
    bool is_success =
        http->status < 300 && (request->raw || (is_object && !json_at(reply->json, "error.code")));
    bool names_tenant = request->service == SERVICE_VAULT || request->service == SERVICE_STORAGE;
    const char *tenant = names_tenant ? tenant_wanted_instead(arena, reply) : NULL;
    if (tenant)
        reply->finding = finding_revise(
            reply->finding, ANSWER_NEVER,
            text_format(arena, "%s wants a token from the tenant %s, and the login is to %s",
                        service_name(request->service), tenant, reply->token.tenant_id),
            another_tenant);
    else if (reply->finding.code)
        reply->finding = judge_error(arena, request->service, reply->finding);
    else if (!is_success)
        reply->finding = judge_unreadable(arena, request->service, http, reply->finding);
}
