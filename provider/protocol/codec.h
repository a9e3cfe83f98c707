/* Values to and from Terraform's two encodings. */
#pragma once

#include "schema/schema.h"

/* Each gives an object with every attribute of `block` and the right types, or null, or unknown.
 * After an error it gives null. JSON comes from stored state, whose extra attributes are dropped.
 */
const struct value *codec_read_msgpack(const struct block *block, const void *bytes, size_t size,
                                       struct diags *diags);
const struct value *codec_read_json(const struct block *block, const void *bytes, size_t size,
                                    struct diags *diags);

/* Attributes that `value` lacks are written as null, and blocks as empty. */
uint8_t *codec_write_msgpack(struct arena *arena, const struct block *block,
                             const struct value *value, size_t *size);
