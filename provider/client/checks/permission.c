#include "client/checks/permission.h"

#include "base/limits.h"
#include "client/checks/actions.h"
#include "client/checks/role_definition.h"

#include <string.h>

struct permission {
    struct id_check base;
    struct arm_id scope;
    const cJSON *role;           /* what is wanted, or else... */
    struct text_list actions[2]; /* ...these, by plane */
};

static const char *first_lacking(const struct permission *self, const cJSON *held)
{
    if (!actions_cover(held, self->role))
        return "all that the role allows";
    for (enum action_plane plane = ACTION_DATA; plane <= ACTION_CONTROL; plane++)
        for (size_t i = 0; i < self->actions[plane].count; i++)
            if (!actions_allow(held, plane, self->actions[plane].items[i]))
                return self->actions[plane].items[i];
    return NULL;
}

static struct azure_reply read_permissions(struct probe *probe, const struct id_check *check)
{
    const struct permission *self = (const struct permission *)check;
    struct azure_reply reply = authorization_list(probe, &self->scope, "permissions", NULL);
    reply_require(&reply, actions_well_formed(reply.json));
    reply_explain_missing(&reply, "Resource Manager does not have the scope", "Check the scope.");
    const char *lacking =
        reply.finding.answer == ANSWER_YES ? first_lacking(self, reply.json) : NULL;
    if (lacking)
        reply.finding = finding_revise(
            reply.finding, ANSWER_NOT_YET,
            text_format(probe->arena, "the caller's permissions do not cover %s", lacking),
            "If a role was just assigned, raise timeout. Otherwise check that a role of the "
            "provider's own identity allows it at this scope. Data actions, such as reading a "
            "blob, count only as data actions.");
    return reply;
}

static struct observation observe_permissions(struct probe *probe, const struct check *check)
{
    struct text_list data_actions = ((const struct permission *)check)->actions[ACTION_DATA];
    struct observation seen = id_observe_record(probe, check);
    /* Each data plane keeps its own copy of the assignments. */
    if (data_actions.count > 0)
        seen.margin = actions_margin(data_actions);
    return seen;
}

struct id_check *permission_new(struct arena *arena, const struct arm_id *scope,
                                const cJSON *blocks)
{
    struct permission *self = ARENA_NEW(arena, struct permission);
    *self = (struct permission){
        .base = {.check = {.observe = observe_permissions,
                           .name = text_format(arena, "permission on %s", scope->text),
                           .pace = BUDGET_ARM},
                 .read = read_permissions},
        .scope = *scope,
        .role = blocks,
    };
    return &self->base;
}

static struct text_list read_actions(struct arena *arena, const struct value *block,
                                     const char *name, const struct path *at, struct diags *diags)
{
    struct text_list actions = value_texts(arena, block, name);
    for (size_t i = 0; i < actions.count; i++) {
        const char *action = actions.items[i] = text_trim(arena, actions.items[i]);
        if (!strpbrk(action, "/*") || strpbrk(action, " \t\r\n,") ||
            strlen(action) > LIMIT_ID_BYTES)
            diag_invalid(diags, at, name,
                         "\"%s\" is not an action. One looks like "
                         "Microsoft.Network/virtualNetworks/subnets/join/action. To wait for a "
                         "role, put its assignment's ID in ids.",
                         text_printable(arena, action, 80));
    }
    return actions;
}

struct check *permission_check_read(struct arena *arena, const struct value *block,
                                    const struct path *at, struct diags *diags)
{
    if (value_is_empty(value_get(block, "actions")) &&
        value_is_empty(value_get(block, "data_actions")))
        diag_invalid(diags, at, "actions", "Give at least one of actions and data_actions.");
    struct text_list control = read_actions(arena, block, "actions", at, diags);
    struct text_list data = read_actions(arena, block, "data_actions", at, diags);

    const char *text = value_text(block, "scope");
    if (!text)
        return NULL;
    struct arm_id scope;
    const char *problem = arm_scope_parse(arena, text, &scope);
    if (problem) {
        diag_invalid(diags, at, "scope", "%s", problem);
        return NULL;
    }
    struct permission *self = (struct permission *)permission_new(arena, &scope, NULL);
    self->actions[ACTION_CONTROL] = control;
    self->actions[ACTION_DATA] = data;
    return &self->base.check;
}
