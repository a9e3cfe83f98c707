#include "acceptance/fuzz/values.h"

#include "acceptance/fuzz/fuzz.h"
#include "protocol/planner.h"
#include "resources/registry.h"
#include "resources/wait_config.h"

#include <string.h>

static void check_round_trip(struct arena *arena, const struct block *block,
                             const struct value *value)
{
    struct diags diags = {.arena = arena};
    size_t size = 0;
    size_t again_size = 0;
    const uint8_t *bytes = codec_write_msgpack(arena, block, value, &size);
    const struct value *read = codec_read_msgpack(block, bytes, size, &diags);
    const uint8_t *again = codec_write_msgpack(arena, block, read, &again_size);
    REQUIRE(diags.count == 0 && size == again_size && memcmp(bytes, again, size) == 0);
    REQUIRE(value_is_known(value) == value_is_known(read));
}

static const struct value *open_value(struct arena *arena, const struct schema *schema,
                                      value_reader *read, const uint8_t *bytes, size_t size)
{
    struct diags diags = {.arena = arena};
    const struct value *value = read(&schema->block, bytes, size, &diags);
    REQUIRE(diags.count == 0 || (diags.count == 1 && value->kind == VALUE_NULL));
    check_round_trip(arena, &schema->block, value);
    return value;
}

static bool is_valid(struct arena *arena, const struct schema *schema, const struct value *config)
{
    struct diags diags = {.arena = arena};
    schema_validate(schema, config, &diags);
    return !diags_failed(&diags);
}

/* The client is not configured, so nothing is looked up. */
static void plan(struct arena *arena, const struct resource_type *type, const struct value *config,
                 const struct value *prior)
{
    struct diags diags = {.arena = arena};
    struct operation operation = {.arena = arena,
                                  .client = client_new(&value_unknown),
                                  .diags = &diags,
                                  .config = config,
                                  .prior = prior};
    struct plan plan = planner_plan(type, &operation);
    REQUIRE(value_is_set(prior) || plan.replace.count == 0);
    check_round_trip(arena, &type->schema->block, plan.planned);
    client_free(operation.client);
}

/* State holds the configuration that made it, beside what the provider worked out. */
static const struct value *configuration_of(struct arena *arena, const struct block *block,
                                            const struct value *state)
{
    struct value *config = value_copy(arena, state);
    for (const struct attribute *each = block->attributes; each->name; each++)
        if (each->flags == ATTR_COMPUTED)
            value_put(arena, config, each->name, &value_null);
    return config;
}

void values_exercise(value_reader *read, const uint8_t *bytes, size_t size)
{
    SCOPED_ARENA(arena);
    is_valid(&arena, &provider_schema, open_value(&arena, &provider_schema, read, bytes, size));
    for (const struct resource_type *const *type = resource_types; *type; type++) {
        const struct schema *schema = (*type)->schema;
        const struct value *value = open_value(&arena, schema, read, bytes, size);
        if (value->kind != VALUE_MAP)
            continue;
        const struct value *config = configuration_of(&arena, &schema->block, value);
        if (!is_valid(&arena, schema, config))
            continue;
        plan(&arena, *type, config, &value_null);
        plan(&arena, *type, config, value);

        /* What validation let through, apply must be able to use. */
        struct diags diags = {.arena = &arena};
        if (*type == &wait_resource && value_is_known(config))
            REQUIRE(wait_config_read(config, &diags).timeout_ms > 0 && diags.count == 0);
    }
}
