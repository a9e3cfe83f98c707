#include "protocol/codec.h"

#include <math.h>
#include <msgpack.h>
#include <string.h>

/* With no room yet, it only counts. */
struct output {
    uint8_t *bytes;
    size_t size;
};

static int append(void *argument, const char *bytes, size_t size)
{
    struct output *output = argument;
    if (output->bytes)
        memcpy(output->bytes + output->size, bytes, size);
    output->size += size;
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void pack(msgpack_packer *packer, const struct value *value, const struct block *block);

static void pack_object(msgpack_packer *packer, const struct value *object,
                        const struct block *block)
{
    size_t count = 0;
    FOR_EACH_ATTRIBUTE(attribute, block)
        count++;
    msgpack_pack_map(packer, count);
    FOR_EACH_ATTRIBUTE(attribute, block) {
        const struct value *value = value_get(object, attribute->name);
        pack_text(packer, attribute->name);
        if (attribute->type == TYPE_BLOCK_LIST && value->kind == VALUE_NULL)
            msgpack_pack_array(packer, 0);
        else
            pack(packer, value, attribute->block);
    }
}

/* `block` describes the value if that is an object, or its elements if they are. */
static void pack(msgpack_packer *packer, const struct value *value, const struct block *block)
{
    switch (value->kind) {
    case VALUE_NULL:
        msgpack_pack_nil(packer);
        return;
    case VALUE_UNKNOWN:
        msgpack_pack_ext_with_body(packer, "", 1, 0);
        return;
    case VALUE_STRING:
        pack_text(packer, value->string);
        return;
    case VALUE_NUMBER:
        if (value->number == floor(value->number) && fabs(value->number) < 0x1p53)
            msgpack_pack_int64(packer, (int64_t)value->number);
        else
            msgpack_pack_double(packer, value->number);
        return;
    case VALUE_BOOL:
        (value->boolean ? msgpack_pack_true : msgpack_pack_false)(packer);
        return;
    case VALUE_LIST:
        msgpack_pack_array(packer, value->count);
        break;
    case VALUE_MAP:
        if (block) {
            pack_object(packer, value, block);
            return;
        }
        msgpack_pack_map(packer, value->count);
        break;
    }
    for (size_t i = 0; i < value->count; i++) {
        if (value->kind == VALUE_MAP)
            pack_text(packer, value->items[i].key);
        pack(packer, value->items[i].value, block);
    }
}

uint8_t *codec_write_msgpack(struct arena *arena, const struct block *block,
                             const struct value *value, size_t *size)
{
    struct output output = {0};
    msgpack_packer packer;
    msgpack_packer_init(&packer, &output, append);
    pack(&packer, value, block);
    output = (struct output){.bytes = arena_alloc(arena, output.size)};
    pack(&packer, value, block);
    *size = output.size;
    return output.bytes;
}
