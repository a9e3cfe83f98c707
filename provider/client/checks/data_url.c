#include "base/encoding.h"
#include "client/arm_versions.h"
#include "client/checks/data_plane.h"
#include "client/settings.h"
#include "client/url.h"

#include <string.h>

static const char *read_path(struct arena *arena, const char *path, struct data_url *url)
{
    struct text_list parts = text_split(arena, path + 1, '/');
    while (parts.count > 0 && text_is_empty(parts.items[parts.count - 1]))
        parts.count--;
    struct text_list encoded = {0};
    text_list_add(arena, &encoded, "");
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = url_unescape(arena, parts.items[i]);
        if (text_is_empty(part) || text_equal(part, ".") || text_equal(part, ".."))
            return "A part of this URL's path is empty, is \".\" or \"..\", or holds a control "
                   "character.";
        text_list_add(arena, &url->parts, part);
        text_list_add(arena, &encoded, url_escape(arena, part));
    }
    url->path = text_join(arena, encoded, "/");
    return NULL;
}

bool data_url_parse(struct arena *arena, const struct id_text *id, const char *label,
                    struct data_url *url, const char **problem)
{
    const char *text =
        strstr(id->text, "://") ? id->text : text_format(arena, "https://%s", id->text);
    /* azurerm prints a blob's name as it is, spaces included. */
    text = text_replace(arena, text, ' ', "%20");
    struct url parsed;
    if (!url_parse(arena, text, &parsed))
        return false;
    struct text_list labels = text_split(arena, parsed.host, '.');
    if (labels.count < 3 || text_is_empty(labels.items[0]) || !text_equal(labels.items[1], label))
        return false;

    *url = (struct data_url){.origin = parsed.origin,
                             .host = parsed.host,
                             .account = labels.items[0],
                             .query = parsed.query};
    if (!text_equal(parsed.scheme, "https"))
        *problem = "The URL must start with https://, because a token is sent to it.";
    else if (parsed.has_user_info || (parsed.query && !text_equal(label, "azconfig")))
        *problem = "The URL must have no user name, password or query: it is read with the "
                   "provider's own login. Use an http block for a URL with a shared access "
                   "signature.";
    else if (strchr(text, '#'))
        *problem = "Write a \"#\" in a URL as %23.";
    else
        *problem = read_path(arena, parsed.path, url);
    if (*problem)
        return false;
    url->text = text_format(arena, "%s%s", url->origin, url->path);
    return true;
}

/* A host that does not resolve proves nothing, and a soft-deleted vault still holds its name. */
static struct azure_reply read_name_in_use(struct probe *probe, const struct id_check *check)
{
    const struct data_check *self = (const struct data_check *)check;
    struct arena *arena = probe->arena;
    const char *subscription =
        guid_parse(arena, setting_text(arena, probe->client, "subscription_id"));
    if (!subscription)
        return (struct azure_reply){
            .finding = {.answer = ANSWER_NEVER,
                        .what = "no subscription is set in which to ask whether the name is free",
                        .advice = "Set subscription_id, or give the resource's ID for its URL."}};

    cJSON *question = json_own(arena, cJSON_CreateObject());
    cJSON_AddStringToObject(question, "name", self->url.account);
    cJSON_AddStringToObject(question, "type", self->arm_type);
    struct azure_request request = {
        .service = SERVICE_ARM,
        .method = "POST",
        .target = text_format(arena,
                              "/subscriptions/%s/providers/%s/checkNameAvailability?api-version=%s",
                              subscription, text_split(arena, self->arm_type, '/').items[0],
                              arm_version_built_in(self->arm_type)),
        .body = json_print(arena, question),
    };
    text_list_add(arena, &request.headers, "Content-Type: application/json");
    struct azure_reply reply = azure_send(probe, &request);
    reply.finding.missing = false;
    const cJSON *available = json_at(reply.json, "nameAvailable");
    reply_require(&reply, cJSON_IsBool(available));
    if (reply.finding.answer != ANSWER_YES)
        return reply;
    if (cJSON_IsTrue(available))
        reply_set_missing(&reply, "the name is free");
    else
        reply.finding =
            finding_revise(reply.finding, ANSWER_NOT_YET, "the name is still taken",
                           "A soft-deleted resource keeps its name until it is purged.");
    return reply;
}

struct data_check data_check_at(struct arena *arena, const struct data_url *url,
                                const char *arm_type,
                                struct azure_reply (*read)(struct probe *, const struct id_check *))
{
    /* A table's name has no hyphens. */
    const char *digits = text_replace(arena, guid_random(arena), '-', "");
    return (struct data_check){
        .base = {.check = {.observe = id_observe_record, .name = url->text, .pace = BUDGET_HOST},
                 .read = read,
                 .read_trace = url->parts.count == 0 ? read_name_in_use : NULL,
                 .has_no_record = true},
        .url = *url,
        .arm_type = arm_type,
        .unused_name = text_format(arena, "propagation%s", digits),
    };
}
