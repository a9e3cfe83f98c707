#include "resources/stable_principal.h"

#include "base/log.h"
#include "client/wait.h"
#include "resources/notes.h"
#include "resources/registry.h"
#include "schema/stable_principal.h"

struct probe stable_principal_probe(const struct operation *operation)
{
    return (struct probe){
        .client = operation->client, .context = operation->context, .arena = operation->arena};
}

void stable_principal_fill(struct arena *arena, struct value *values,
                           const struct principal *principal)
{
    const struct value *attributes = principal_to_value(arena, principal);
    for (size_t i = 0; i < attributes->count; i++) {
        const struct value_item *item = &attributes->items[i];
        if (!value_is_known(value_get(values, item->key)))
            value_put(arena, values, item->key, item->value);
    }
}

bool stable_principal_failed(struct operation *operation, const struct principal_key *key,
                             struct finding finding)
{
    if (finding.answer == ANSWER_YES || finding.missing)
        return false;
    struct arena *arena = operation->arena;
    diag_error(operation->diags, path_name(arena, NULL, key_names[key->kind]),
               "Cannot look up the principal", "The lookup of %s failed: %s.%s%s",
               principal_key_describe(arena, key), finding_describe(arena, finding),
               finding.advice ? "\n\n" : "", finding.advice ? finding.advice : "");
    return true;
}

/* False after an error. */
static bool is_still(struct operation *operation, const struct principal_key *key,
                     const char *expected_id, const char *live_id)
{
    if (text_equal(expected_id, live_id))
        return true;
    diag_error(operation->diags, path_name(operation->arena, NULL, key_names[key->kind]),
               "The principal is not the planned one: apply again",
               "This apply expected %s to be the principal %s, but it is now %s. It has been "
               "deleted or recreated, or a stale replica was read.\n\nNothing was stored, and "
               "nothing that depends on it was created. The next apply uses the live principal.",
               principal_key_describe(operation->arena, key), expected_id,
               live_id ? live_id : "gone");
    return false;
}

/* Nothing is read during a margin, and without Graph only ARM can reveal a stale answer. */
static bool outlasted_margin(struct operation *operation, const struct principal_key *key,
                             const struct principal *found)
{
    struct probe probe = stable_principal_probe(operation);
    struct sighting seen = principal_refresh(&probe, key, found);
    return !stable_principal_failed(operation, key, seen.finding) &&
           is_still(operation, key, found->id, seen.finding.missing ? NULL : seen.principal.id);
}

static const struct value *create(struct operation *operation)
{
    struct arena *arena = operation->arena;
    struct principal_key key;
    if (!stable_principal_key(operation, operation->config, &key))
        return &value_null;

    struct check *check = principal_check(arena, &key);
    check->at = path_name(arena, NULL, key_names[key.kind]);
    struct wait_spec spec = {
        .checks = (const struct check *[]){check},
        .count = 1,
        .timeout_ms = stable_principal_timeout_ms(operation->config),
        .defer_completion_ms = schema_duration_ms(operation->config, "defer_completion", 0),
    };
    struct wait_result result =
        wait_run(operation->client, operation->context, &spec, operation->diags);
    if (result.outcome != WAIT_READY)
        return &value_null;

    struct principal found = principal_from_value(result.evidence->detail);
    const char *planned_id = value_text(operation->planned, "id");
    if (planned_id && !is_still(operation, &key, planned_id, found.id))
        return &value_null;
    if (result.evidence->strength == STRENGTH_INDIRECT &&
        !outlasted_margin(operation, &key, &found))
        return &value_null;

    struct value *state = value_copy(arena, operation->planned);
    stable_principal_fill(arena, state, &found);
    return state;
}

static const struct value *update(struct operation *operation)
{
    operation->private_text = NULL;
    return operation->planned;
}

static const struct value *refresh(struct operation *operation)
{
    struct arena *arena = operation->arena;
    const struct value *prior = operation->prior;
    operation->private_text = NULL;
    struct principal_key key;
    if (!client_is_configured(operation->client) || !stable_principal_key(operation, prior, &key))
        return prior;

    struct probe probe = stable_principal_probe(operation);
    struct principal pinned = principal_from_value(prior);
    struct sighting seen = principal_refresh(&probe, &key, &pinned);
    if (stable_principal_failed(operation, &key, seen.finding))
        return prior;
    if (seen.finding.missing || !text_equal(seen.principal.id, pinned.id)) {
        log_info("%s is no longer the principal %s", principal_key_describe(arena, &key),
                 pinned.id);
        note_leave(NOTE_PRINCIPAL_RETIRED, pinned.id);
        return &value_null;
    }

    struct value *state = value_copy(arena, prior);
    if (key.kind != KEY_DISPLAY_NAME)
        value_put(arena, state, "display_name", value_string(arena, seen.principal.display_name));
    return state;
}

static void destroy(struct operation *operation)
{
    note_leave(NOTE_PRINCIPAL_RETIRED, value_text(operation->prior, "id"));
}

static const struct value *import(struct operation *operation, const char *id)
{
    struct arena *arena = operation->arena;
    enum key_kind kind;
    struct value *state = principal_key_import(arena, id, &kind);
    if (!state) {
        diag_error(operation->diags, NULL, "Invalid import ID",
                   "Give an ARM ID, an ARM ID and an identity joined by a bar (ID|kubelet), "
                   "/servicePrincipals/GUID, /groups/GUID, /users/GUID or /users/NAME@DOMAIN.");
        return &value_null;
    }
    if (!client_is_configured(operation->client)) {
        diag_error(operation->diags, NULL, "Cannot import yet",
                   "The provider block has values that are not known until apply.");
        return &value_null;
    }
    struct principal_key key;
    if (!stable_principal_key(operation, state, &key))
        return &value_null;

    struct probe probe = stable_principal_probe(operation);
    struct sighting seen =
        principal_settle(&probe, &key, false, stable_principal_timeout_ms(state));
    seen.finding.missing = false; /* there is no waiting for it here */
    if (stable_principal_failed(operation, &key, seen.finding))
        return &value_null;

    struct value *imported = principal_to_value(arena, &seen.principal);
    if (kind != KEY_PRINCIPAL_ID) {
        value_put(arena, imported, "found_by", value_string(arena, key_names[kind]));
        for (size_t i = 0; i < state->count; i++)
            value_put(arena, imported, state->items[i].key, state->items[i].value);
    }
    return imported;
}

const struct resource_type stable_principal_resource = {
    .schema = &stable_principal_schema,
    .plan = stable_principal_plan,
    .create = create,
    .update = update,
    .read = refresh,
    .destroy = destroy,
    .import = import,
};
