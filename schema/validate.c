/* The one validator, and the rules that many attributes share. */
#include "schema/schema.h"

#include "base/duration.h"
#include "base/encoding.h"

#define LONGEST_QUOTE 80

static void validate_block(const struct block *block, const struct value *value,
                           const struct path *at, struct diags *diags);

/* Enough to show what is wrong, without burying the user under a generated list. */
static bool has_said_enough(const struct diags *diags)
{
    return diags->count >= 50;
}

static void validate_value(const struct attribute *attribute, const struct value *value,
                           const struct path *at, struct diags *diags)
{
    if (!attribute->validate || value->kind == VALUE_NULL || value->kind == VALUE_UNKNOWN)
        return;
    SCOPED_ARENA(scratch);
    const char *problem = attribute->validate(&scratch, value);
    if (problem)
        diag_invalid(diags, at, attribute->name, "%s", problem);
}

static void validate_attribute(const struct attribute *attribute, const struct value *value,
                               const struct path *at, struct diags *diags)
{
    if (value->kind == VALUE_NULL && (attribute->flags & ATTR_REQUIRED))
        diag_invalid(diags, at, attribute->name, "It is required, and must not be null.");
    if (value->kind != VALUE_LIST && value->kind != VALUE_MAP)
        validate_value(attribute, value, at, diags);

    for (size_t i = 0; i < value->count && !has_said_enough(diags); i++) {
        const struct value *item = value->items[i].value;
        if (attribute->type == TYPE_BLOCK_LIST)
            validate_block(
                attribute->block, item,
                path_index(diags->arena, path_name(diags->arena, at, attribute->name), i), diags);
        else if (value->kind == VALUE_LIST && item->kind == VALUE_NULL)
            diag_invalid(
                diags, at, attribute->name,
                "One of its elements is null. Leave that out, for example with compact().");
        else
            validate_value(attribute, item, at, diags);
    }
}

static void validate_block(const struct block *block, const struct value *value,
                           const struct path *at, struct diags *diags)
{
    if (value->kind == VALUE_UNKNOWN)
        return;
    size_t count_before = diags->count;
    FOR_EACH_ATTRIBUTE(attribute, block)
        validate_attribute(attribute, value_get(value, attribute->name), at, diags);
    if (diags->count > count_before)
        return;
    if (block->validate)
        block->validate(value, at, diags);
    if (block->read_check) {
        SCOPED_ARENA(scratch);
        block->read_check(&scratch, value, at, diags);
    }
}

void schema_validate(const struct schema *schema, const struct value *config, struct diags *diags)
{
    validate_block(&schema->block, config, NULL, diags);
}

const char *validate_duration(struct arena *arena, const struct value *value)
{
    int64_t duration_ms = 0;
    const char *problem = duration_parse(value->string, &duration_ms);
    if (!problem)
        return NULL;
    return text_format(arena,
                       "\"%s\" is not a duration: %s. Write it like 500ms, 45s, 1m30s or 1.5h.",
                       text_printable(arena, value->string, LONGEST_QUOTE), problem);
}

const char *validate_timeout(struct arena *arena, const struct value *value)
{
    int64_t duration_ms = 0;
    if (!duration_parse(value->string, &duration_ms) && duration_ms == 0)
        return "No check can pass in no time. For practically no limit, write 1000h.";
    return validate_duration(arena, value);
}

const char *validate_guid(struct arena *arena, const struct value *value)
{
    /* The value is not quoted: a secret put here by mistake must not reach the log. */
    return guid_parse(arena, value->string)
               ? NULL
               : "It must be a GUID, such as 00000000-0000-0000-0000-000000000000.";
}

const char *validate_not_blank(struct arena *arena, const struct value *value)
{
    return text_is_empty(text_trim(arena, value->string)) ? "It must not be empty." : NULL;
}

int64_t schema_duration_ms(const struct value *config, const char *name, int64_t default_ms)
{
    const char *text = value_text(config, name);
    int64_t duration_ms = 0;
    return text && !duration_parse(text, &duration_ms) ? duration_ms : default_ms;
}
