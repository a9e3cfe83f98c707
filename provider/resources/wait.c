/* The propagation_wait resource. */
#include "resources/registry.h"

#include "base/duration.h"
#include "base/encoding.h"
#include "resources/wait_config.h"
#include "schema/wait.h"

static const char *const result_names[] = {"completed_at", "waited_seconds", "evidence"};

static bool has_checks(const struct value *wait)
{
    FOR_EACH_ATTRIBUTE(attribute, &wait_schema.block)
        if (wait_attribute_is_check(attribute) && !value_is_empty(value_get(wait, attribute->name)))
            return true;
    return false;
}

/* A wait moved from time_sleep has no checks. Giving it some must not replace it, or whatever reads
 * its id or its triggers would be replaced too. */
static bool gains_first_checks(const struct value *prior, const struct value *planned)
{
    return value_is_set(prior) && !has_checks(prior) && has_checks(planned);
}

static void plan_wait(struct operation *operation, struct plan *plan)
{
    if (!gains_first_checks(operation->prior, plan->planned))
        return;
    for (size_t i = 0; i < plan->replace.count; i++)
        if (text_equal(plan->replace.items[i], "triggers"))
            return;
    plan->replace = (struct text_list){0};
    value_put(operation->arena, plan->planned, "id", value_get(operation->prior, "id"));
    for (size_t i = 0; i < ARRAY_LENGTH(result_names); i++)
        value_put(operation->arena, plan->planned, result_names[i], &value_unknown);
}

static const struct value *evidence_value(struct arena *arena, const struct evidence *evidence,
                                          size_t count)
{
    struct value *list = value_list(arena);
    for (size_t i = 0; i < count; i++) {
        struct value *each = value_map(arena);
        value_add(arena, each, "check", value_string(arena, evidence[i].check));
        value_add(arena, each, "strength",
                  value_string(arena, strength_name(evidence[i].strength)));
        value_add(arena, each, "samples", value_number(arena, (double)evidence[i].samples));
        value_add(arena, each, "misses", value_number(arena, (double)evidence[i].misses));
        value_add(arena, list, NULL, each);
    }
    return list;
}

/* A wait that fails leaves the state as it was, so the next apply waits again. */
static const struct value *run_wait(struct operation *operation)
{
    struct arena *arena = operation->arena;
    struct wait_spec spec = wait_config_read(operation->config, operation->diags);
    struct wait_result result =
        wait_run(operation->client, operation->context, &spec, operation->diags);
    if (diags_failed(operation->diags))
        return operation->prior;

    struct value *state = value_copy(arena, operation->planned);
    if (!value_text(state, "id"))
        value_put(arena, state, "id", value_string(arena, guid_random(arena)));
    value_put(arena, state, "completed_at", value_string(arena, timestamp_now(arena)));
    value_put(arena, state, "waited_seconds", value_number(arena, (double)result.waited_ms / 1000));
    value_put(arena, state, "evidence", evidence_value(arena, result.evidence, spec.count));
    return state;
}

static const struct value *update_wait(struct operation *operation)
{
    return gains_first_checks(operation->prior, operation->planned) ? run_wait(operation)
                                                                    : operation->planned;
}

static void destroy_wait(struct operation *operation)
{
    int64_t hold_ms = schema_duration_ms(operation->prior, "defer_destroy", 0);
    if (hold_ms > 0 && !context_sleep_until(operation->context, clock_now_ms() + hold_ms))
        diag_error(operation->diags, NULL, "The wait was interrupted",
                   "defer_destroy had not passed, so the next run holds again.");
}

static const struct value *move_from_time_sleep(struct operation *operation,
                                                const struct value *sleep)
{
    struct arena *arena = operation->arena;
    struct value *state = value_map(arena);
    value_add(arena, state, "id", value_get(sleep, "id"));
    value_add(arena, state, "completed_at", value_get(sleep, "id")); /* it is a time */
    value_add(arena, state, "evidence", value_list(arena));
    value_add(arena, state, "triggers", value_get(sleep, "triggers"));
    value_add(arena, state, "defer_completion", value_get(sleep, "create_duration"));
    value_add(arena, state, "defer_destroy", value_get(sleep, "destroy_duration"));
    return state;
}

const struct resource_type wait_resource = {
    .schema = &wait_schema,
    .plan = plan_wait,
    .create = run_wait,
    .update = update_wait,
    .destroy = destroy_wait,
    .moves_from = &time_sleep_schema,
    .move = move_from_time_sleep,
};
