/* Terraform's rules for plans and applies, on random configurations. */
#include "acceptance/unit/draw.h"
#include "acceptance/unit/values.h"
#include "protocol/planner.h"
#include "resources/registry.h"

#define ROUNDS 1000

static void free_client(void *client)
{
    client_free(client);
}

/* Its client is not configured, so nothing is looked up. */
static struct operation *operation_new(struct arena *arena, const struct value *config,
                                       const struct value *prior)
{
    struct operation *operation = ARENA_NEW(arena, struct operation);
    *operation = (struct operation){.arena = arena,
                                    .client = client_new(&value_unknown),
                                    .diags = ARENA_NEW(arena, struct diags),
                                    .config = config,
                                    .prior = prior};
    operation->diags->arena = arena;
    arena_defer(arena, free_client, operation->client);
    return operation;
}

static struct plan plan_of(struct arena *arena, const struct resource_type *type,
                           const struct value *config, const struct value *prior)
{
    return planner_plan(type, operation_new(arena, config, prior));
}

static struct value *draw_config(struct arena *arena, const struct block *block,
                                 enum unknowns unknowns)
{
    struct value *config = draw_object(arena, block, unknowns);
    for (const struct attribute *each = block->attributes; each->name; each++)
        if (each->flags == ATTR_COMPUTED)
            value_put(arena, config, each->name, &value_null);
    return config;
}

static struct value *state_after(struct arena *arena, const struct resource_type *type,
                                 const struct value *config)
{
    struct value *state = plan_of(arena, type, config, &value_null).planned;
    for (const struct attribute *each = type->schema->block.attributes; each->name; each++)
        if (!value_is_known(value_get(state, each->name)))
            value_put(arena, state, each->name, draw_attribute(arena, each, NO_UNKNOWNS));
    return state;
}

/* What is configured is planned just so, except that write-only values are null. */
static void assert_follows(const struct block *block, const struct value *config,
                           const struct value *planned)
{
    for (const struct attribute *each = block->attributes; each->name; each++) {
        const struct value *given = value_get(config, each->name);
        const struct value *kept = value_get(planned, each->name);
        if (each->flags & ATTR_WRITE_ONLY) {
            assert_true(kept->kind == VALUE_NULL || config->kind == VALUE_UNKNOWN);
        } else if (each->type == TYPE_BLOCK_LIST) {
            assert_true(given->kind == kept->kind && given->count == kept->count);
            for (size_t i = 0; i < given->count; i++)
                assert_follows(each->block, given->items[i].value, kept->items[i].value);
        } else if (value_is_set(given) || !(each->flags & ATTR_COMPUTED)) {
            assert_true(values_same(given, kept));
        }
    }
}

static void every_plan_follows_its_configuration(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        SCOPED_ARENA(arena);
        const struct resource_type *type = resource_types[draw(3)];
        const struct block *block = &type->schema->block;
        const struct value *config = draw_config(&arena, block, SOME_UNKNOWNS);
        const struct value *prior =
            draw(2) ? state_after(&arena, type, draw_config(&arena, block, NO_UNKNOWNS))
                    : &value_null;
        struct plan plan = plan_of(&arena, type, config, prior);
        assert_follows(block, config, plan.planned);
        assert_true(value_is_set(prior) || plan.replace.count == 0);
        if (!value_is_set(prior) || plan.replace.count > 0)
            assert_false(value_is_known(value_get(plan.planned, "id")));
    }
}

static void an_unchanged_configuration_plans_nothing(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        SCOPED_ARENA(arena);
        const struct resource_type *type = draw(4) ? &wait_resource : &pin_resource;
        const struct value *config = draw_config(&arena, &type->schema->block, NO_UNKNOWNS);
        const struct value *prior = state_after(&arena, type, config);
        struct plan plan = plan_of(&arena, type, config, prior);
        assert_true(plan.replace.count == 0 && value_equal(plan.planned, prior));
    }
}

static void an_unknown_check_or_trigger_replaces_a_wait_and_no_other_argument_does(void **state)
{
    (void)state;
    const struct block *block = &wait_schema.block;
    for (int round = 0; round < ROUNDS / 10; round++) {
        SCOPED_ARENA(arena);
        struct value *config = draw_config(&arena, block, NO_UNKNOWNS);
        struct value *ids = value_list(&arena);
        value_add(&arena, ids, NULL, value_string(&arena, "an ID"));
        value_put(&arena, config, "ids", ids);
        const struct value *prior = state_after(&arena, &wait_resource, config);

        for (const struct attribute *each = block->attributes; each->name; each++) {
            if (each->flags & ATTR_COMPUTED)
                continue;
            struct value *changed = value_copy(&arena, config);
            value_put(&arena, changed, each->name, &value_unknown);
            struct plan plan = plan_of(&arena, &wait_resource, changed, prior);
            bool is_collection = each->type != TYPE_STRING && each->type != TYPE_NUMBER;
            assert_int_equal(plan.replace.count, is_collection);
            assert_int_equal(value_is_known(value_get(plan.planned, "evidence")), !is_collection);
        }
    }
}

static void an_apply_keeps_what_was_known_and_leaves_nothing_unknown(void **state)
{
    (void)state;
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    for (int round = 0; round < ROUNDS; round++) {
        SCOPED_ARENA(arena);
        const struct resource_type *type = draw(2) ? &wait_resource : &pin_resource;
        struct value *config = draw_config(&arena, &type->schema->block, NO_UNKNOWNS);
        /* With no checks and no readable durations, a wait ends at once. */
        for (const struct attribute *each = type->schema->block.attributes; each->name; each++)
            if (each->type != TYPE_STRING && each->type != TYPE_STRING_MAP)
                value_put(&arena, config, each->name, &value_null);

        struct operation *operation = operation_new(&arena, config, &value_null);
        operation->context = context;
        operation->planned = planner_plan(type, operation).planned;
        const struct value *applied = type->create(operation);
        assert_true(value_is_known(applied) && value_text(applied, "id"));
        for (size_t i = 0; i < operation->planned->count; i++) {
            struct value_item planned = operation->planned->items[i];
            assert_true(!value_is_known(planned.value) ||
                        value_equal(planned.value, value_get(applied, planned.key)));
        }
    }
}

static struct value *principal_with_triggers(struct arena *arena, int first, int count)
{
    struct value *triggers = value_map(arena);
    for (int i = first; i < first + count; i++)
        value_add(arena, triggers, text_format(arena, "%07d", i), value_string(arena, "same"));
    struct value *principal = value_map(arena);
    value_add(arena, principal, "caller", value_bool(true));
    value_add(arena, principal, "triggers", triggers);
    return principal;
}

/* So many that a search for each would take minutes. */
static void only_a_new_value_among_many_triggers_foretells_a_new_principal(void **state)
{
    (void)state;
    enum { COUNT = 200000 };
    SCOPED_ARENA(arena);
    struct value *config = principal_with_triggers(&arena, 1, COUNT);
    struct operation *operation =
        operation_new(&arena, config, principal_with_triggers(&arena, 0, COUNT));
    assert_int_equal(planner_plan(&stable_principal_resource, operation).replace.count, 1);
    assert_null(operation->private_text);

    value_get(config, "triggers")->items[COUNT - 2].value = value_string(&arena, "new");
    planner_plan(&stable_principal_resource, operation);
    assert_non_null(operation->private_text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_follows_its_configuration),
        cmocka_unit_test(an_unchanged_configuration_plans_nothing),
        cmocka_unit_test(an_unknown_check_or_trigger_replaces_a_wait_and_no_other_argument_does),
        cmocka_unit_test(an_apply_keeps_what_was_known_and_leaves_nothing_unknown),
        cmocka_unit_test(only_a_new_value_among_many_triggers_foretells_a_new_principal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
