/* A role assignment: its record can be read, and the grant is enforced. A probe can try only the
 * caller's own access, so a grant to anyone else is indirect evidence. */
#include "base/encoding.h"
#include "client/checks/actions.h"
#include "client/checks/arm_resource.h"
#include "client/checks/role_definition.h"
#include "client/checks/role_reads.h"

struct record {
    struct arm_resource resource;
    struct observation verdict; /* what to report whenever the record is there */
};

static struct azure_reply read_assignment(struct probe *probe, const struct id_check *check)
{
    struct azure_reply reply = arm_resource_read(probe, check);
    reply_require(&reply, json_text(reply.json, "properties.principalId") &&
                              json_text(reply.json, "properties.roleDefinitionId"));
    reply_explain_missing(&reply, "Resource Manager does not have the role assignment",
                          reply.finding.advice);
    return reply;
}

static struct observation observe_record(struct probe *probe, const struct check *check)
{
    const struct record *self = (const struct record *)check;
    struct observation seen = self->verdict;
    seen.finding = read_assignment(probe, &self->resource.base).finding;
    return seen;
}

static int64_t birth_ms(const struct azure_reply *assignment)
{
    const char *changed = json_text(assignment->json, "properties.updatedOn");
    return azure_birth_ms(assignment,
                          changed ? changed : json_text(assignment->json, "properties.createdOn"));
}

/* With the role unknown, the scope is the only hint at the service. */
static enum margin margin_of_scope(struct arena *arena, const struct arm_id *scope)
{
    struct text_list types = {0};
    text_list_add(arena, &types, scope->type);
    enum margin margin = actions_margin(types);
    return margin == MARGIN_ROLE_VAULT ? MARGIN_ROLE_OTHER : margin;
}

/* The finding says whether the rest could be worked out. */
static struct observation plan_evidence(struct probe *probe, const struct arm_resource *self,
                                        const struct azure_reply *assignment)
{
    struct arena *arena = probe->arena;
    struct role_grant grant = {.scope = arm_id_above(arena, &self->id, 4),
                               .assignment = self->id.name,
                               .caller = guid_parse(arena, assignment->token.object_id)};
    struct azure_reply role = role_definition_of(probe, &grant.scope, assignment->json);
    bool role_hidden = reply_is_forbidden(&role);
    if (role.finding.answer != ANSWER_YES && !role_hidden)
        return (struct observation){.finding = role.finding};

    grant.blocks = json_at(role.json, "properties.permissions");
    struct observation plan = {
        .finding = assignment->finding,
        .margin = role_hidden ? margin_of_scope(arena, &grant.scope)
                              : actions_margin(actions_granted(arena, grant.blocks, ACTION_DATA)),
        .birth_ms = birth_ms(assignment),
    };
    if (!text_equal_fold(json_text(assignment->json, "properties.principalId"), grant.caller))
        return plan;
    if (role_hidden || json_text(assignment->json, "properties.condition")) {
        plan.warning = access_warning(arena, role_hidden ? "the caller may not read the role"
                                                         : "the assignment has a condition");
        return plan;
    }

    struct access access = {.margin = plan.margin, .birth_ms = plan.birth_ms};
    plan.finding = role_read_choose(probe, &grant, &access, &plan.warning);
    plan.margin = MARGIN_NONE;
    if (plan.finding.answer == ANSWER_YES)
        plan.then = access_check_new(arena, self->base.check.name, &access);
    return plan;
}

static struct observation observe_assignment(struct probe *probe, const struct check *check)
{
    const struct arm_resource *self = (const struct arm_resource *)check;
    struct azure_reply assignment = read_assignment(probe, &self->base);
    if (assignment.finding.answer != ANSWER_YES)
        return (struct observation){.finding = assignment.finding};

    struct record *record = ARENA_NEW(probe->arena, struct record);
    *record = (struct record){*self, plan_evidence(probe, self, &assignment)};
    record->resource.base.check.observe = observe_record;
    record->resource.base.check.once = false;
    return (struct observation){.finding = record->verdict.finding,
                                .then = &record->resource.base.check};
}

struct id_check *role_assignment_kind(struct arena *arena, const struct id_text *id,
                                      const char **problem)
{
    (void)problem;
    /* Across tenants, azurerm adds a bar and the tenant's ID. */
    struct text_list halves = text_split(arena, id->text, '|');
    struct arm_id assignment;
    if (halves.count > 2 || (halves.count == 2 && !guid_parse(arena, halves.items[1])) ||
        arm_id_parse(arena, halves.items[0], &assignment) ||
        !arm_id_is(&assignment, ARM_TYPE_ROLE_ASSIGNMENT))
        return NULL;
    struct arm_resource *self = ARENA_NEW(arena, struct arm_resource);
    *self = arm_resource_at(&assignment);
    self->base.check.observe = observe_assignment;
    self->base.check.once = true;
    self->base.read = read_assignment;
    return &self->base;
}
