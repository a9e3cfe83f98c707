/* Each encoding becomes an untyped value, and one pass then holds that against the schema. */
#include "protocol/codec.h"

#include "base/json.h"

#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

/* Stands for what a value cannot hold, until the attribute is known and can be blamed. */
static const struct value text_with_nul = {.kind = VALUE_STRING, .string = ""};
static const struct value foreign = {.kind = VALUE_STRING, .string = ""};

static const struct value *from_msgpack_text(struct arena *arena, const msgpack_object *object)
{
    if (object->type != MSGPACK_OBJECT_STR)
        return &foreign;
    const char *text = text_copy_bytes(arena, object->via.str.ptr, object->via.str.size);
    return strlen(text) == object->via.str.size ? value_string(arena, text) : &text_with_nul;
}

static const struct value *from_msgpack(struct arena *arena, const msgpack_object *object)
{
    struct value *collection = NULL;
    switch (object->type) {
    case MSGPACK_OBJECT_NIL:
        return &value_null;
    case MSGPACK_OBJECT_EXT: /* whatever is already known about it may be ignored */
        return &value_unknown;
    case MSGPACK_OBJECT_BOOLEAN:
        return value_bool(object->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return value_number(arena, (double)object->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return value_number(arena, (double)object->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return value_number(arena, object->via.f64);
    case MSGPACK_OBJECT_ARRAY:
        collection = value_list(arena);
        for (uint32_t i = 0; i < object->via.array.size; i++)
            value_add(arena, collection, NULL, from_msgpack(arena, &object->via.array.ptr[i]));
        return collection;
    case MSGPACK_OBJECT_MAP:
        collection = value_map(arena);
        for (uint32_t i = 0; i < object->via.map.size; i++) {
            const struct value *key = from_msgpack_text(arena, &object->via.map.ptr[i].key);
            if (key == &foreign || key == &text_with_nul)
                return key;
            value_add(arena, collection, key->string,
                      from_msgpack(arena, &object->via.map.ptr[i].val));
        }
        return collection;
    default:
        return from_msgpack_text(arena, object);
    }
}

static const struct value *from_json(struct arena *arena, const cJSON *json)
{
    if (cJSON_IsString(json))
        return value_string(arena, json->valuestring);
    if (cJSON_IsNumber(json))
        return value_number(arena, json->valuedouble);
    if (cJSON_IsBool(json))
        return value_bool(cJSON_IsTrue(json));
    if (cJSON_IsNull(json))
        return &value_null;
    struct value *collection = cJSON_IsArray(json) ? value_list(arena) : value_map(arena);
    for (const cJSON *child = json->child; child; child = child->next)
        value_add(arena, collection, child->string, from_json(arena, child));
    return collection;
}

/* What a type is made of. A scalar has no elements. */
static const struct shape {
    enum value_kind kind, element_kind;
} shapes[] = {
    [TYPE_STRING] = {VALUE_STRING},
    [TYPE_NUMBER] = {VALUE_NUMBER},
    [TYPE_BOOL] = {VALUE_BOOL},
    [TYPE_STRING_SET] = {VALUE_LIST, VALUE_STRING},
    [TYPE_STRING_LIST] = {VALUE_LIST, VALUE_STRING},
    [TYPE_NUMBER_SET] = {VALUE_LIST, VALUE_NUMBER},
    [TYPE_STRING_MAP] = {VALUE_MAP, VALUE_STRING},
    [TYPE_OBJECT_LIST] = {VALUE_LIST, VALUE_MAP},
    [TYPE_BLOCK_LIST] = {VALUE_LIST, VALUE_MAP},
};

static const struct value *conform_kind(const struct value *value, enum value_kind kind,
                                        const struct path *at, struct diags *diags)
{
    if (value == &text_with_nul) {
        diag_error(diags, at, "Invalid text", "Text must not hold a NUL character.");
        return &value_null;
    }
    if (value->kind == VALUE_NULL || value->kind == VALUE_UNKNOWN ||
        (value->kind == kind && value != &foreign))
        return value;
    /* Terraform sends a number that no double holds exactly, such as 0.1, as text. */
    if (kind == VALUE_NUMBER && !text_is_empty(value->string)) {
        char *end = NULL;
        double number = strtod(value->string, &end);
        if (!*end)
            return value_number(diags->arena, number);
    }
    diag_error(diags, at, "A value has the wrong type",
               "It does not fit the provider's schema. If it comes from state, that is damaged.");
    return &value_null;
}

static const struct value *conform_block(const struct block *block, const struct value *value,
                                         const struct path *at, struct diags *diags);

static const struct value *conform_attribute(const struct attribute *attribute,
                                             const struct value *value, const struct path *at,
                                             struct diags *diags)
{
    struct shape shape = shapes[attribute->type];
    value = conform_kind(value, shape.kind, at, diags);
    /* The collection is new and has no other user, so its items are replaced in place. */
    for (size_t i = 0; i < value->count && diags->count == 0; i++) {
        const struct value **item = &value->items[i].value;
        *item = attribute->block
                    ? conform_block(attribute->block, *item, path_index(diags->arena, at, i), diags)
                    : conform_kind(*item, shape.element_kind, at, diags);
    }
    return value;
}

static const struct value *conform_block(const struct block *block, const struct value *value,
                                         const struct path *at, struct diags *diags)
{
    struct arena *arena = diags->arena;
    value = conform_kind(value, VALUE_MAP, at, diags);
    if (value->kind != VALUE_MAP)
        return value;
    struct value *object = value_map(arena);
    FOR_EACH_ATTRIBUTE(attribute, block)
        value_add(arena, object, attribute->name,
                  conform_attribute(attribute, value_get(value, attribute->name),
                                    path_name(arena, at, attribute->name), diags));
    return object;
}

static const struct path *copy_path(struct arena *arena, const struct path *path)
{
    if (!path)
        return NULL;
    const struct path *parent = copy_path(arena, path->parent);
    return path->name ? path_name(arena, parent, path->name)
                      : path_index(arena, parent, path->index);
}

/* `value` is NULL if the bytes could not be parsed. Only the result leaves `scratch`: a call may
 * last for an hour, beside a thousand others. */
static const struct value *conform(struct arena *scratch, const struct block *block,
                                   const struct value *value, struct diags *diags)
{
    if (!value) {
        diag_error(diags, NULL, "A value cannot be read",
                   "It is malformed, or nested deeper than 32 levels of MessagePack or %d of JSON.",
                   JSON_MAX_DEPTH);
        return &value_null;
    }
    struct diags problems = {.arena = scratch};
    value = conform_block(block, value, NULL, &problems);
    if (problems.count == 0)
        return value_copy(diags->arena, value);
    diag_error(diags, copy_path(diags->arena, problems.items->at), problems.items->summary, "%s",
               problems.items->detail);
    return &value_null;
}

const struct value *codec_read_msgpack(const struct block *block, const void *bytes, size_t size,
                                       struct diags *diags)
{
    SCOPED_ARENA(scratch);
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    size_t used = 0;
    bool parsed = msgpack_unpack_next(&unpacked, bytes, size, &used) == MSGPACK_UNPACK_SUCCESS;
    const struct value *value =
        parsed && used == size ? from_msgpack(&scratch, &unpacked.data) : NULL;
    msgpack_unpacked_destroy(&unpacked);
    return conform(&scratch, block, value, diags);
}

const struct value *codec_read_json(const struct block *block, const void *bytes, size_t size,
                                    struct diags *diags)
{
    SCOPED_ARENA(scratch);
    const cJSON *json = json_parse_stored(&scratch, bytes, size);
    return conform(&scratch, block, json ? from_json(&scratch, json) : NULL, diags);
}
