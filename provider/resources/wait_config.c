#include "resources/wait_config.h"

#include "base/duration.h"
#include "client/checks/ids.h"
#include "schema/wait.h"

#define DEFAULT_TIMEOUT_MS MINUTES(30)

static struct check *read_check(const struct attribute *attribute, const struct value *element,
                                size_t index, struct diags *diags)
{
    struct arena *arena = diags->arena;
    const struct path *at = path_name(arena, NULL, attribute->name);
    struct check *check = NULL;
    if (attribute->block) {
        at = path_index(arena, at, index);
        check = attribute->block->read_check(arena, element, at, diags);
    } else {
        const char *problem = NULL;
        enum id_goal goal = text_equal(attribute->name, "absent_ids") ? ID_ABSENT : ID_PRESENT;
        check = check_from_id(arena, element->string, goal, &problem);
    }
    check->at = at;
    return check;
}

struct wait_spec wait_config_read(const struct value *config, struct diags *diags)
{
    struct arena *arena = diags->arena;
    struct wait_spec spec = {
        .defer_start_ms = schema_duration_ms(config, "defer_start", 0),
        .defer_completion_ms = schema_duration_ms(config, "defer_completion", 0),
        .timeout_ms = schema_duration_ms(config, "timeout", DEFAULT_TIMEOUT_MS),
        .tolerate_timeout =
            text_equal_fold(text_trim(arena, value_text(config, "on_timeout")), "warn"),
        .consecutive_successes = (int)value_get(config, "consecutive_successes")->number,
        .overrides_margin = value_is_set(value_get(config, "indirect_margin")),
        .margin_ms = schema_duration_ms(config, "indirect_margin", 0),
    };
    FOR_EACH_ATTRIBUTE(attribute, &wait_schema.block) {
        const struct value *elements = value_get(config, attribute->name);
        for (size_t i = 0; wait_attribute_is_check(attribute) && i < elements->count; i++) {
            spec.checks = arena_grow(arena, spec.checks, spec.count, sizeof(const struct check *));
            spec.checks[spec.count++] = read_check(attribute, elements->items[i].value, i, diags);
        }
    }
    return spec;
}
