#include "client/arm.h"

#include "client/arm_versions.h"
#include "client/url.h"

static struct azure_reply read_version(struct probe *probe, const struct arm_id *id,
                                       const char *version)
{
    return azure_get(probe, SERVICE_ARM,
                     text_format(probe->arena, "%s?api-version=%s", id->path,
                                 url_escape(probe->arena, version)));
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* Services respell the rest of an ID freely, so only the name is compared. Azure folds the case of
 * other alphabets too, which is beyond text_equal_fold. */
static bool describes(struct arena *arena, const cJSON *json, const struct arm_id *id)
{
    const char *given = json_text(json, "id");
    return given && (text_ends_fold(given, text_format(arena, "/%s", id->name)) ||
                     text_equal_fold(json_text(json, "name"), id->name) || !is_ascii(id->name));
}

static struct finding judge(struct arena *arena, const struct azure_reply *reply,
                            const struct arm_id *id)
{
    struct finding finding = reply->finding;
    if (reply->http.status == 0)
        return finding;
    if (finding.answer == ANSWER_YES && !describes(arena, reply->json, id))
        return finding_revise(finding, ANSWER_NONE,
                              "Resource Manager's reply is not the resource that was asked for",
                              NULL);
    if (text_starts_fold(finding.code, "InvalidResourceType") ||
        text_equal_fold(finding.code, "InvalidResourceNamespace"))
        return finding_revise(finding, ANSWER_NEVER, "Resource Manager has no such resource type",
                              "Check the spelling of the namespace and the type in the ID.");
    if (text_equal_fold(finding.code, "SubscriptionNotFound") &&
        !arm_id_is(id, ARM_TYPE_SUBSCRIPTION))
        return finding_revise(finding, ANSWER_NOT_YET,
                              "Resource Manager does not show the subscription to the caller",
                              "Check the subscription's ID, and that the provider logs in to the "
                              "tenant that owns it.");
    return finding;
}

struct azure_reply arm_read(struct probe *probe, const struct arm_id *id)
{
    const char *version = NULL;
    struct azure_reply reply = {.finding = arm_version_get(probe, id, &version), .http.body = ""};
    if (reply.finding.answer != ANSWER_YES)
        return reply;

    reply = read_version(probe, id, version);
    const char *offered = arm_version_correct(probe, id, &reply);
    if (offered && !text_equal(offered, version))
        reply = read_version(probe, id, offered);
    reply.finding = judge(probe->arena, &reply, id);
    return reply;
}

enum budget_kind arm_pace(const struct arm_id *id)
{
    return text_starts_fold(id->type, ARM_TYPE_IDENTITY) ? BUDGET_IDENTITY : BUDGET_ARM;
}
