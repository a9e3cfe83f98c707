#include "protocol/wire.h"

#include "protocol/codec.h"

#include <stdint.h>
#include <string.h>

void *wire_new(struct arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = arena_alloc(arena, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

static void leave_to_arena(void *arena, void *block)
{
    (void)arena;
    (void)block;
}

void *wire_unpack(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                  const uint8_t *bytes, size_t size)
{
    ProtobufCAllocator allocator = {allocate, leave_to_arena, arena};
    return protobuf_c_message_unpack(descriptor, &allocator, size, bytes);
}

ProtobufCBinaryData wire_pack(struct arena *arena, const void *message)
{
    uint8_t *bytes = arena_alloc(arena, protobuf_c_message_get_packed_size(message));
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, bytes), bytes};
}

const struct value *wire_read_value(const struct schema *schema,
                                    const Tfplugin6__DynamicValue *message, struct diags *diags)
{
    if (message && message->msgpack.len)
        return codec_read_msgpack(&schema->block, message->msgpack.data, message->msgpack.len,
                                  diags);
    if (message && message->json.len)
        return codec_read_json(&schema->block, message->json.data, message->json.len, diags);
    return &value_null;
}

Tfplugin6__DynamicValue *wire_value(struct arena *arena, const struct schema *schema,
                                    const struct value *value)
{
    Tfplugin6__DynamicValue *message = WIRE_NEW(arena, DynamicValue, dynamic_value);
    message->msgpack.data =
        codec_write_msgpack(arena, &schema->block, value, &message->msgpack.len);
    return message;
}

const char *wire_read_text(struct arena *arena, ProtobufCBinaryData bytes)
{
    return bytes.len ? text_copy_bytes(arena, bytes.data, bytes.len) : NULL;
}

ProtobufCBinaryData wire_text(const char *text)
{
    return (ProtobufCBinaryData){text ? strlen(text) : 0, (uint8_t *)text};
}

Tfplugin6__AttributePath *wire_path(struct arena *arena, const struct path *path)
{
    if (!path)
        return NULL;
    Tfplugin6__AttributePath *message = WIRE_NEW(arena, AttributePath, attribute_path);
    for (const struct path *each = path; each; each = each->parent)
        message->n_steps++;
    message->steps = ARENA_ARRAY(arena, Tfplugin6__Step *, message->n_steps);
    for (size_t i = message->n_steps; path; path = path->parent) {
        Tfplugin6__Step *step = message->steps[--i] = WIRE_NEW(arena, Step, step);
        if (path->name) {
            step->selector_case = TFPLUGIN6__STEP__SELECTOR_ATTRIBUTE_NAME;
            step->attribute_name = (char *)path->name;
        } else {
            step->selector_case = TFPLUGIN6__STEP__SELECTOR_ELEMENT_KEY_INT;
            step->element_key_int = (int64_t)path->index;
        }
    }
    return message;
}

/* Terraform drops the whole reply if a string in it is not UTF-8, and prints the rest as it is. */
static char *printable_lines(struct arena *arena, const char *text)
{
    enum { LONGEST_LINE = 16384 };
    struct text_list lines = text_split(arena, text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = text_printable(arena, lines.items[i], LONGEST_LINE);
    return text_join(arena, lines, "\n");
}

void wire_set_diagnostics(void *message, const struct diags *diags)
{
    struct arena *arena = diags->arena;
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field_by_name(
        ((ProtobufCMessage *)message)->descriptor, "diagnostics");
    if (!field)
        return;
    Tfplugin6__Diagnostic **list = ARENA_ARRAY(arena, Tfplugin6__Diagnostic *, diags->count);
    for (size_t i = 0; i < diags->count; i++) {
        const struct diag *diag = &diags->items[i];
        list[i] = WIRE_NEW(arena, Diagnostic, diagnostic);
        list[i]->severity = diag->severity == SEVERITY_ERROR ? TFPLUGIN6__SEVERITY__ERROR
                                                             : TFPLUGIN6__SEVERITY__WARNING;
        list[i]->summary = printable_lines(arena, diag->summary);
        list[i]->detail = printable_lines(arena, diag->detail);
        list[i]->attribute = wire_path(arena, diag->at);
    }
    memcpy((char *)message + field->quantifier_offset, &diags->count, sizeof diags->count);
    memcpy((char *)message + field->offset, &list, sizeof list);
}
