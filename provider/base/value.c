#include "base/value.h"

const struct value value_null = {.kind = VALUE_NULL};
const struct value value_unknown = {.kind = VALUE_UNKNOWN};

static struct value *value_new(struct arena *arena, struct value contents)
{
    struct value *value = ARENA_NEW(arena, struct value);
    *value = contents;
    return value;
}

const struct value *value_string(struct arena *arena, const char *text)
{
    if (!text)
        return &value_null;
    return value_new(arena, (struct value){.kind = VALUE_STRING, .string = text});
}

const struct value *value_number(struct arena *arena, double number)
{
    return value_new(arena, (struct value){.kind = VALUE_NUMBER, .number = number});
}

const struct value *value_bool(bool boolean)
{
    static const struct value yes = {.kind = VALUE_BOOL, .boolean = true};
    static const struct value no = {.kind = VALUE_BOOL};
    return boolean ? &yes : &no;
}

struct value *value_list(struct arena *arena)
{
    return value_new(arena, (struct value){.kind = VALUE_LIST});
}

struct value *value_map(struct arena *arena)
{
    return value_new(arena, (struct value){.kind = VALUE_MAP});
}

void value_add(struct arena *arena, struct value *collection, const char *key,
               const struct value *item)
{
    collection->items =
        arena_grow(arena, collection->items, collection->count, sizeof *collection->items);
    collection->items[collection->count++] = (struct value_item){key, item};
}

static struct value_item *find(const struct value *map, const char *key)
{
    for (size_t i = 0; i < map->count; i++)
        if (text_equal(map->items[i].key, key))
            return &map->items[i];
    return NULL;
}

void value_put(struct arena *arena, struct value *map, const char *key, const struct value *item)
{
    struct value_item *existing = find(map, key);
    if (existing)
        existing->value = item;
    else
        value_add(arena, map, key, item);
}

struct value *value_copy(struct arena *arena, const struct value *value)
{
    struct value *copy =
        value_new(arena, (struct value){.kind = value->kind,
                                        .boolean = value->boolean,
                                        .number = value->number,
                                        .string = text_copy(arena, value->string)});
    for (size_t i = 0; i < value->count; i++) {
        const struct value *item = value->items[i].value;
        value_add(arena, copy, text_copy(arena, value->items[i].key),
                  value_is_set(item) ? value_copy(arena, item) : &value_null);
    }
    return copy;
}

const struct value *value_get(const struct value *map, const char *key)
{
    if (map->kind == VALUE_UNKNOWN)
        return &value_unknown;
    const struct value_item *item = find(map, key);
    return item ? item->value : &value_null;
}

const char *value_text(const struct value *map, const char *key)
{
    return value_get(map, key)->string;
}

struct text_list value_texts(struct arena *arena, const struct value *map, const char *key)
{
    const struct value *list = value_get(map, key);
    struct text_list texts = {0};
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].value->string)
            text_list_add(arena, &texts, list->items[i].value->string);
    return texts;
}

bool value_is_set(const struct value *value)
{
    return value->kind != VALUE_NULL;
}

bool value_is_empty(const struct value *value)
{
    bool is_collection = value->kind == VALUE_LIST || value->kind == VALUE_MAP;
    return is_collection ? value->count == 0 : value->kind == VALUE_NULL;
}

bool value_is_known(const struct value *value)
{
    for (size_t i = 0; i < value->count; i++)
        if (!value_is_known(value->items[i].value))
            return false;
    return value->kind != VALUE_UNKNOWN;
}

bool value_equal(const struct value *left, const struct value *right)
{
    if (left->kind == VALUE_UNKNOWN || left->kind != right->kind || left->count != right->count)
        return false;
    for (size_t i = 0; i < left->count; i++)
        if (!text_same(left->items[i].key, right->items[i].key) ||
            !value_equal(left->items[i].value, right->items[i].value))
            return false;
    return left->boolean == right->boolean && left->number == right->number &&
           text_same(left->string, right->string);
}
