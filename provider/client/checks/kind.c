#include "client/checks/kind.h"

struct observation id_observe_record(struct probe *probe, const struct check *check)
{
    const struct id_check *self = (const struct id_check *)check;
    return (struct observation){.finding = self->read(probe, self).finding};
}

void reply_set_missing(struct azure_reply *reply, const char *what)
{
    reply->finding = finding_revise(reply->finding, ANSWER_NOT_YET, what, NULL);
    reply->finding.missing = true;
}

void reply_require(struct azure_reply *reply, bool well_formed)
{
    if (reply->finding.answer == ANSWER_YES && !well_formed)
        reply->finding =
            finding_revise(reply->finding, ANSWER_NONE, "the reply is not what was asked for",
                           "A proxy or a gateway may be answering in Azure's place.");
}

bool is_object_list(const cJSON *json)
{
    return cJSON_IsArray(json) && (!json->child || cJSON_IsObject(json->child));
}

void reply_explain_missing(struct azure_reply *reply, const char *what, const char *advice)
{
    if (!reply->finding.missing)
        return;
    if (what)
        reply->finding.what = what;
    reply->finding.advice = advice;
}

void reply_pick(struct azure_reply *reply, const cJSON *list, const char *field, const char *value,
                const char *what)
{
    reply_require(reply, cJSON_IsArray(list));
    if (reply->finding.answer != ANSWER_YES)
        return;
    bool sound = true;
    const cJSON *item;
    cJSON_ArrayForEach(item, list) {
        const char *found = json_text(item, field);
        if (text_equal_fold(found, value)) {
            reply->json = item;
            return;
        }
        sound = sound && found;
    }
    reply_require(reply, sound);
    if (sound)
        reply_set_missing(reply, what);
}

bool reply_is_forbidden(const struct azure_reply *reply)
{
    return reply->http.status == 403 && reply->finding.answer != ANSWER_NONE;
}
