/* Terraform plans a create once in the plan and again during apply. The two requests look the same,
 * and a value that the first made known must come back from the second. So both run the same
 * lookup, and a plan stays unknown wherever there is a sign that the principal is about to change.
 */
#include "base/duration.h"
#include "resources/notes.h"
#include "resources/stable_principal.h"
#include "schema/stable_principal.h"

#include <string.h>

/* Private text from the plan of an existing instance to the plan of its replacement. */
static const char expect_change[] = "expect change";

/* The argument that is the key. An unknown one comes first, since it may displace the others. */
static enum key_kind given_kind(const struct value *config)
{
    enum key_kind given = KEY_PRINCIPAL_ID;
    for (enum key_kind kind = 0; kind < KEY_KIND_COUNT; kind++) {
        if (!value_is_known(value_get(config, key_names[kind])))
            return kind;
        if (principal_key_given(config, kind))
            given = kind;
    }
    return given;
}

static bool key_is_known(const struct value *config)
{
    return value_is_known(value_get(config, key_names[given_kind(config)])) &&
           value_is_known(value_get(config, "identity")) &&
           value_is_known(value_get(config, "principal_type"));
}

bool stable_principal_key(struct operation *operation, const struct value *values,
                          struct principal_key *key)
{
    enum key_kind kind = given_kind(values);
    if (value_text(values, "id")) {
        kind = KEY_PRINCIPAL_ID;
        for (enum key_kind each = 0; each < KEY_KIND_COUNT; each++)
            if (text_equal(value_text(values, "found_by"), key_names[each]))
                kind = each;
    }
    struct key_problem problem;
    if (principal_key_read(operation->arena, values, kind, key, &problem))
        return true;
    diag_invalid(operation->diags, NULL, problem.attribute, "%s", problem.detail);
    return false;
}

int64_t stable_principal_timeout_ms(const struct value *config)
{
    return schema_duration_ms(config, "timeout", MINUTES(5));
}

/* The configuration, with the attributes that it leaves out as they are in `source`. */
static struct value *complete(struct operation *operation, const struct value *source)
{
    struct value *planned = value_copy(operation->arena, operation->config);
    FOR_EACH_ATTRIBUTE(attribute, &stable_principal_schema.block) {
        if ((attribute->flags & ATTR_COMPUTED) &&
            !value_is_set(value_get(planned, attribute->name)))
            value_put(operation->arena, planned, attribute->name,
                      value_get(source, attribute->name));
    }
    return planned;
}

static struct value *plan_unknown(struct operation *operation)
{
    struct arena *arena = operation->arena;
    struct value *planned = complete(operation, &value_unknown);
    if (key_is_known(operation->config))
        value_put(arena, planned, "found_by",
                  value_string(arena, key_names[given_kind(operation->config)]));
    return planned;
}

/* A principal that has just left the state may live on in a stale replica. */
static struct sighting look_up(struct operation *operation, const struct principal_key *key)
{
    struct probe probe = stable_principal_probe(operation);
    int64_t timeout_ms = stable_principal_timeout_ms(operation->config);
    struct sighting seen = principal_settle(&probe, key, false, timeout_ms);
    bool may_lead_elsewhere = key->kind != KEY_CALLER && key->kind != KEY_PRINCIPAL_ID;
    if (seen.finding.answer == ANSWER_YES && may_lead_elsewhere &&
        note_take(NOTE_PRINCIPAL_RETIRED, seen.principal.id))
        seen = principal_settle(&probe, key, true, timeout_ms);
    return seen;
}

static void plan_create(struct operation *operation, struct plan *plan)
{
    bool expects_change = text_equal(operation->private_text, expect_change);
    operation->private_text = NULL;
    plan->planned = plan_unknown(operation);

    struct principal_key key;
    if (expects_change || !client_is_configured(operation->client) ||
        !key_is_known(operation->config) ||
        !value_is_known(value_get(operation->config, "triggers")) ||
        !stable_principal_key(operation, operation->config, &key))
        return;

    struct arena *arena = operation->arena;
    struct sighting seen = look_up(operation, &key);
    if (stable_principal_failed(operation, &key, seen.finding))
        return;
    if (seen.finding.answer == ANSWER_YES)
        stable_principal_fill(arena, plan->planned, &seen.principal);
    else if (!seen.principal.id)
        diag_warning(operation->diags, path_name(arena, NULL, key_names[key.kind]),
                     "The principal does not exist yet",
                     "Nothing was found for %s: %s.\n\nThe create waits for it to appear. If "
                     "nothing is about to create it, look for a typing mistake.",
                     principal_key_describe(arena, &key), finding_describe(arena, seen.finding));
}

/* Another spelling is the same key. After an import by object ID, so is any that matches. */
static bool key_is_unchanged(struct operation *operation)
{
    struct principal_key wanted;
    struct principal_key stored;
    struct key_problem problem;
    if (!key_is_known(operation->config) ||
        !stable_principal_key(operation, operation->config, &wanted) ||
        !principal_key_given(operation->prior, wanted.kind) ||
        !principal_key_read(operation->arena, operation->prior, wanted.kind, &stored, &problem))
        return false;
    const char *found_by = value_text(operation->prior, "found_by");
    return (!found_by || text_equal(found_by, key_names[wanted.kind])) &&
           text_same_fold(wanted.text, stored.text) &&
           text_same_fold(wanted.identity, stored.identity) &&
           (!wanted.type || wanted.type == stored.type);
}

/* Adding or removing a trigger says nothing about the principal, but a new value does. */
static bool a_trigger_fired(const struct value *before, const struct value *after)
{
    /* Terraform sends both maps sorted by key. */
    for (size_t old = 0, now = 0; old < before->count && now < after->count;) {
        int order = strcmp(before->items[old].key, after->items[now].key);
        const struct value *value = after->items[now].value;
        if (order == 0 && value_is_set(value) && !value_equal(value, before->items[old].value))
            return true;
        old += order <= 0;
        now += order >= 0;
    }
    return after->kind == VALUE_UNKNOWN && before->count > 0;
}

/* An unknown key must replace: as an update, an identity recreated under its old ARM ID would look
 * unchanged in the second plan, and be skipped. */
static void plan_existing(struct operation *operation, struct plan *plan)
{
    struct arena *arena = operation->arena;
    const struct value *config = operation->config;
    const struct value *before = value_get(operation->prior, "triggers");
    const struct value *after = value_get(config, "triggers");

    /* Terraform ignores those of these attributes that keep their value. */
    plan->replace = (struct text_list){0};
    if (!key_is_unchanged(operation)) {
        text_list_add(arena, &plan->replace, key_names[given_kind(config)]);
        text_list_add(arena, &plan->replace, "identity");
        text_list_add(arena, &plan->replace, "found_by");
        if (value_is_set(value_get(config, "principal_type")))
            text_list_add(arena, &plan->replace, "principal_type");
    }
    if (!value_equal(before, after) && !(value_is_empty(before) && value_is_empty(after)))
        text_list_add(arena, &plan->replace, "triggers");

    bool replaces = plan->replace.count > 0;
    plan->planned = replaces ? plan_unknown(operation) : complete(operation, operation->prior);
    /* Terraform may still replace it, for -replace or replace_triggered_by. */
    operation->private_text = !replaces || a_trigger_fired(before, after) ? expect_change : NULL;
}

void stable_principal_plan(struct operation *operation, struct plan *plan)
{
    if (value_is_set(operation->prior))
        plan_existing(operation, plan);
    else
        plan_create(operation, plan);
}
