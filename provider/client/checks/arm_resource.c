#include "client/checks/arm_resource.h"

#include "client/arm.h"

/* Any other state is taken as work in progress, as Resource Manager's own contract has it. */
static const struct {
    const char *state;
    enum answer answer;
} final_states[] = {
    {"Succeeded", ANSWER_YES}, {"Completed", ANSWER_YES},  {"Provisioned", ANSWER_YES},
    {"Ready", ANSWER_YES},     {"Active", ANSWER_YES},     {"Registered", ANSWER_YES},
    {"Failed", ANSWER_NEVER},  {"Canceled", ANSWER_NEVER}, {"Cancelled", ANSWER_NEVER},
};

struct azure_reply arm_resource_read(struct probe *probe, const struct id_check *check)
{
    struct azure_reply reply = arm_read(probe, &((const struct arm_resource *)check)->id);
    reply_explain_missing(&reply, NULL,
                          "If it was just created, raise timeout. Otherwise it was deleted, or a "
                          "name in the ID is mistyped.");
    return reply;
}

static struct observation observe_resource(struct probe *probe, const struct check *check)
{
    const struct arm_resource *self = (const struct arm_resource *)check;
    struct azure_reply reply = arm_resource_read(probe, &self->base);
    const char *state = json_text(reply.json, arm_id_is(&self->id, ARM_TYPE_PROVIDER)
                                                  ? "registrationState"
                                                  : "properties.provisioningState");
    if (reply.finding.answer != ANSWER_YES || !state)
        return (struct observation){.finding = reply.finding};

    enum answer answer = ANSWER_NOT_YET;
    for (size_t i = 0; i < ARRAY_LENGTH(final_states); i++)
        if (text_equal_fold(state, final_states[i].state))
            answer = final_states[i].answer;
    if (answer == ANSWER_YES)
        return (struct observation){.finding = reply.finding};
    const char *what = text_format(probe->arena, "its provisioning state is %s",
                                   finding_identifier(state) ? state : "unreadable");
    const char *advice =
        answer == ANSWER_NEVER
            ? "The resource's activity log says why. Mend that and deploy it again."
            : "Azure is still provisioning it. Raise timeout.";
    return (struct observation){.finding = finding_revise(reply.finding, answer, what, advice)};
}

struct arm_resource arm_resource_at(const struct arm_id *id)
{
    return (struct arm_resource){
        .base = {.check = {.observe = observe_resource, .name = id->text, .pace = arm_pace(id)},
                 .read = arm_resource_read},
        .id = *id,
    };
}

struct id_check *arm_resource_kind(struct arena *arena, const struct id_text *id,
                                   const char **problem)
{
    if (!id->arm)
        return NULL;
    if (arm_id_is(id->arm, ARM_TYPE_VAULT "/secrets/versions")) {
        *problem = "Resource Manager does not serve a secret's versions. Give the secret's id, "
                   "which is a URL, in place of its resource_id.";
        return NULL;
    }
    struct arm_resource *self = ARENA_NEW(arena, struct arm_resource);
    *self = arm_resource_at(id->arm);
    return &self->base;
}
