#include "acceptance/unit/values.h"

#include "acceptance/unit/draw.h"

#include <string.h>

static const struct value *draw_string(struct arena *arena)
{
    /* On both sides of each length at which MessagePack changes its header. */
    static const size_t lengths[] = {0, 0, 0, 1, 27, 28, 251, 252};
    static const char *const ends[] = {"", "\"\\\n%", "\xf0\x9f\x98\x80"};
    size_t length = lengths[draw(ARRAY_LENGTH(lengths))];
    char *start = memset(arena_alloc(arena, length + 1), 'a', length);
    return value_string(arena, text_format(arena, "%s%s", start, ends[draw(ARRAY_LENGTH(ends))]));
}

static const struct value *draw_number(struct arena *arena)
{
    static const double numbers[] = {0, -1, 127, 128, -33, 65536, 0.1, -8.25, 0x1p53, -1e300};
    return value_number(arena, numbers[draw(ARRAY_LENGTH(numbers))]);
}

static bool draws_unknown(enum unknowns unknowns)
{
    return unknowns == SOME_UNKNOWNS && draw(12) == 0;
}

static const struct value *draw_collection(struct arena *arena, const struct attribute *attribute,
                                           enum unknowns unknowns)
{
    bool is_map = attribute->type == TYPE_STRING_MAP;
    struct value *collection = is_map ? value_map(arena) : value_list(arena);
    for (size_t i = 0, count = draw(10) ? draw(3) : 16; i < count; i++) {
        const struct value *item = draws_unknown(unknowns) ? &value_unknown
                                   : attribute->block
                                       ? draw_object(arena, attribute->block, unknowns)
                                   : attribute->type == TYPE_NUMBER_SET ? draw_number(arena)
                                                                        : draw_string(arena);
        value_add(arena, collection, is_map ? text_format(arena, "key %02zu", i) : NULL, item);
    }
    return collection;
}

const struct value *draw_attribute(struct arena *arena, const struct attribute *attribute,
                                   enum unknowns unknowns)
{
    if (draws_unknown(unknowns))
        return &value_unknown;
    if (draw(2))
        return attribute->type == TYPE_BLOCK_LIST ? value_list(arena) : &value_null;
    switch (attribute->type) {
    case TYPE_STRING:
        return draw_string(arena);
    case TYPE_NUMBER:
        return draw_number(arena);
    case TYPE_BOOL:
        return value_bool(draw(2));
    default:
        return draw_collection(arena, attribute, unknowns);
    }
}

struct value *draw_object(struct arena *arena, const struct block *block, enum unknowns unknowns)
{
    struct value *object = value_map(arena);
    for (const struct attribute *each = block->attributes; each->name; each++)
        value_add(arena, object, each->name, draw_attribute(arena, each, unknowns));
    return object;
}

bool values_same(const struct value *left, const struct value *right)
{
    if (left->kind != right->kind || left->count != right->count)
        return false;
    for (size_t i = 0; i < left->count; i++)
        if ((left->kind == VALUE_MAP && !text_equal(left->items[i].key, right->items[i].key)) ||
            !values_same(left->items[i].value, right->items[i].value))
            return false;
    return left->count > 0 || left->kind == VALUE_UNKNOWN || value_equal(left, right);
}
