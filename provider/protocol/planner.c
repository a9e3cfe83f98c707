#include "protocol/planner.h"

static struct value *without_write_only(struct arena *arena, const struct block *block,
                                        const struct value *config)
{
    struct value *object = value_map(arena);
    FOR_EACH_ATTRIBUTE(attribute, block) {
        const struct value *value = value_get(config, attribute->name);
        if (attribute->flags & ATTR_WRITE_ONLY) {
            value = &value_null;
        } else if (attribute->type == TYPE_BLOCK_LIST && value->kind == VALUE_LIST) {
            struct value *blocks = value_list(arena);
            for (size_t i = 0; i < value->count; i++) {
                const struct value *each = value->items[i].value;
                value_add(arena, blocks, NULL,
                          each->kind == VALUE_MAP
                              ? without_write_only(arena, attribute->block, each)
                              : each);
            }
            value = blocks;
        }
        value_add(arena, object, attribute->name, value);
    }
    return object;
}

static bool is_left_to_provider(const struct attribute *attribute, const struct value *config)
{
    return (attribute->flags & ATTR_COMPUTED) && !value_is_set(value_get(config, attribute->name));
}

/* An unknown value counts as changed. Were it an update, and the value then turned out equal,
 * Terraform would skip the apply, though the object behind the ID may be a new one. */
static bool has_changed(const struct value *prior, const struct value *planned)
{
    return !value_equal(prior, planned) && !(value_is_empty(prior) && value_is_empty(planned));
}

struct plan planner_plan(const struct resource_type *type, struct operation *operation)
{
    struct arena *arena = operation->arena;
    const struct block *block = &type->schema->block;
    const struct value *prior = operation->prior;
    struct plan plan = {.planned = without_write_only(arena, block, operation->config)};

    FOR_EACH_ATTRIBUTE(attribute, block)
        if (value_is_set(prior) && (attribute->flags & ATTR_REPLACES) &&
            !is_left_to_provider(attribute, operation->config) &&
            has_changed(value_get(prior, attribute->name),
                        value_get(plan.planned, attribute->name)))
            text_list_add(arena, &plan.replace, attribute->name);

    bool is_new = !value_is_set(prior) || plan.replace.count > 0;
    FOR_EACH_ATTRIBUTE(attribute, block)
        if (is_left_to_provider(attribute, operation->config))
            value_put(arena, plan.planned, attribute->name,
                      is_new ? &value_unknown : value_get(prior, attribute->name));

    if (type->plan)
        type->plan(operation, &plan);
    return plan;
}
