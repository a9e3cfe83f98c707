/* GUIDs and base64. */
#pragma once

#include "base/arena.h"

/* Lower case, without braces or surrounding spaces; NULL if `text` is NULL or no GUID. Version
 * digits are not checked, because azurerm makes up its own. */
const char *guid_parse(struct arena *arena, const char *text);
const char *guid_random(struct arena *arena);

enum base64_alphabet { BASE64_STANDARD, BASE64_URL };

/* Without padding. */
char *base64_encode(struct arena *arena, const void *bytes, size_t size,
                    enum base64_alphabet alphabet);

/* Takes either alphabet, with or without padding and line breaks. The result ends in an extra NUL.
 * NULL if `text` is not base64. */
unsigned char *base64_decode(struct arena *arena, const char *text, size_t *size);
