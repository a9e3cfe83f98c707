/* Between the provider's own types and the generated messages. All results live in the arena. */
#pragma once

#include "resources/resource.h"
#include "tfplugin6.pb-c.h"

/* An empty message of the type Tfplugin6__NAME. */
#define WIRE_NEW(arena, Name, name)                                                                \
    ((Tfplugin6__##Name *)wire_new(arena, &tfplugin6__##name##__descriptor))

void *wire_new(struct arena *arena, const ProtobufCMessageDescriptor *descriptor);
/* NULL if the bytes are not such a message. */
void *wire_unpack(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                  const uint8_t *bytes, size_t size);
ProtobufCBinaryData wire_pack(struct arena *arena, const void *message);

/* Null if `message` is NULL. */
const struct value *wire_read_value(const struct schema *schema,
                                    const Tfplugin6__DynamicValue *message, struct diags *diags);
Tfplugin6__DynamicValue *wire_value(struct arena *arena, const struct schema *schema,
                                    const struct value *value);

/* No bytes and NULL stand for each other. */
const char *wire_read_text(struct arena *arena, ProtobufCBinaryData bytes);
ProtobufCBinaryData wire_text(const char *text);

Tfplugin6__AttributePath *wire_path(struct arena *arena, const struct path *path);

/* Sets the field "diagnostics", which replies hold under different numbers. */
void wire_set_diagnostics(void *message, const struct diags *diags);
