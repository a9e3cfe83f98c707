#include "client/checks/role_definition.h"

#include "client/arm_versions.h"
#include "client/checks/arm_resource.h"
#include "client/memo.h"
#include "client/url.h"

#include <string.h>

static const char lag_advice[] =
    "If the role was just created or changed, raise timeout. Otherwise it was deleted, or its "
    "assignable scopes do not include the scope that was asked.";

struct named_role {
    struct check check;
    struct arm_id scope;
    const char *guid, *name;
};

struct azure_reply authorization_list(struct probe *probe, const struct arm_id *scope,
                                      const char *collection, const char *filter)
{
    return azure_list(
        probe, SERVICE_ARM,
        text_format(probe->arena, "%s/providers/Microsoft.Authorization/%s?api-version=%s%s%s",
                    scope->path, collection, arm_version_built_in(ARM_TYPE_ROLE_DEFINITION),
                    filter ? "&$filter=" : "", filter ? url_escape(probe->arena, filter) : ""));
}

static struct observation observe_by_name(struct probe *probe, const struct check *check)
{
    const struct named_role *self = (const struct named_role *)check;
    const char *quoted = text_replace(probe->arena, self->name, '\'', "''");
    struct azure_reply reply =
        authorization_list(probe, &self->scope, "roleDefinitions",
                           text_format(probe->arena, "roleName eq '%s'", quoted));
    reply_pick(&reply, reply.json, "name", self->guid,
               "Resource Manager finds the role by its ID, but not by its name");
    reply_explain_missing(&reply, NULL, lag_advice);
    return (struct observation){.finding = reply.finding};
}

/* The scope that the role was read at if it can be assigned there, else the first where it can. */
static struct arm_id assignable_scope(struct arena *arena, const cJSON *role, struct arm_id asked)
{
    struct arm_id chosen = asked, scope;
    bool first = true;
    const cJSON *scopes = json_at(role, "properties.assignableScopes"), *each;
    cJSON_ArrayForEach(each, scopes) {
        if (arm_scope_parse(arena, cJSON_GetStringValue(each), &scope))
            continue;
        /* A path does not show which management group a subscription is in. */
        if (arm_id_within(&asked, &scope) || (asked.subscription && !scope.subscription))
            return asked;
        if (first)
            chosen = scope;
        first = false;
    }
    return chosen;
}

static struct azure_reply read_role(struct probe *probe, const struct id_check *check)
{
    struct azure_reply reply = arm_resource_read(probe, check);
    reply_require(&reply, json_text(reply.json, "properties.roleName") &&
                              cJSON_IsArray(json_at(reply.json, "properties.permissions")));
    reply_explain_missing(&reply, "Resource Manager does not have the role definition", lag_advice);
    return reply;
}

static struct observation observe_by_id(struct probe *probe, const struct check *check)
{
    const struct arm_resource *self = (const struct arm_resource *)check;
    struct azure_reply reply = read_role(probe, &self->base);
    struct named_role *named = ARENA_NEW(probe->arena, struct named_role);
    *named = (struct named_role){
        .check = {.observe = observe_by_name, .name = check->name, .pace = BUDGET_ARM},
        .scope =
            assignable_scope(probe->arena, reply.json, arm_id_above(probe->arena, &self->id, 4)),
        .guid = self->id.name,
        .name = json_text(reply.json, "properties.roleName"),
    };
    return (struct observation){
        .finding = reply.finding,
        .subject =
            named->name ? text_format(probe->arena, "%s|%s", named->name, named->scope.text) : NULL,
        .then = &named->check,
    };
}

struct id_check *role_definition_new(struct arena *arena, const struct arm_id *scope,
                                     const char *guid)
{
    struct arm_id id = arm_id_below(arena, scope, "providers/" ARM_TYPE_ROLE_DEFINITION, guid);
    struct arm_resource *self = ARENA_NEW(arena, struct arm_resource);
    *self = arm_resource_at(&id);
    self->base.check.observe = observe_by_id;
    self->base.read = read_role;
    return &self->base;
}

/* A built-in role is kept, since many assignments name the same few. Any other may change, and is
 * only marked, by the empty text, as not worth queueing for. */
static struct azure_reply read_and_keep(struct probe *probe, const char *key,
                                        const struct id_check *role)
{
    struct azure_reply reply = read_role(probe, role);
    bool built_in = reply.finding.answer == ANSWER_YES &&
                    text_equal_fold(json_text(reply.json, "properties.type"), "BuiltInRole");
    memo_put(key, built_in ? json_print(probe->arena, reply.json) : "");
    return reply;
}

static struct azure_reply read_role_once(struct probe *probe, const char *key,
                                         const struct id_check *role)
{
    struct gate *gate = memo_gate(key);
    if (!gate_enter(gate, probe->context))
        return (struct azure_reply){.finding = FINDING_INTERRUPTED};
    const char *kept = memo_get(key);
    if (!kept) {
        struct azure_reply reply = read_and_keep(probe, key, role);
        gate_leave(gate);
        return reply;
    }
    gate_leave(gate);
    if (text_is_empty(kept))
        return read_and_keep(probe, key, role);
    return (struct azure_reply){.finding = FINDING_YES,
                                .json = json_parse(probe->arena, kept, strlen(kept))};
}

struct azure_reply role_definition_of(struct probe *probe, const struct arm_id *scope,
                                      const cJSON *assignment)
{
    struct arm_id role;
    if (!arm_id_parse(probe->arena, json_text(assignment, "properties.roleDefinitionId"), &role) &&
        arm_id_is(&role, ARM_TYPE_ROLE_DEFINITION))
        return read_role_once(probe, role.text,
                              role_definition_new(probe->arena, scope, role.name));
    return (struct azure_reply){
        .finding = {.answer = ANSWER_NONE, .what = "the assignment's role cannot be made out"}};
}

struct id_check *role_definition_kind(struct arena *arena, const struct id_text *id,
                                      const char **problem)
{
    struct text_list halves = text_split(arena, id->text, '|');
    struct arm_id role;
    if (halves.count > 2 || arm_id_parse(arena, halves.items[0], &role) ||
        !arm_id_is(&role, ARM_TYPE_ROLE_DEFINITION))
        return NULL;

    struct arm_id scope = arm_id_above(arena, &role, 4);
    if (halves.count == 2)
        *problem = arm_scope_parse(arena, halves.items[1], &scope);
    if (*problem) {
        *problem = text_format(arena, "The scope after the bar is wrong. %s", *problem);
        return NULL;
    }
    struct id_check *check = role_definition_new(arena, &scope, role.name);
    check->check.name = role.text;
    return check;
}
