/* What must hold for any value that the codec lets in, whichever encoding it came from. */
#pragma once

#include "protocol/codec.h"

typedef typeof(codec_read_json) value_reader;

/* Reads the bytes as each resource's and as the provider's, then writes, validates and plans. */
void values_exercise(value_reader *read, const uint8_t *bytes, size_t size);
