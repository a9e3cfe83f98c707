/* cJSON with an arena's lifetime and a limit on depth. */
#pragma once

#include "base/text.h"

#include <cjson/cJSON.h>

#define JSON_MAX_DEPTH 64
/* A value takes two bytes of text but a hundred of memory, so a limit on bytes is not enough. */
#define JSON_MAX_VALUES 250000

size_t json_count_values(const char *text, size_t size);
/* Whether `text` passes either limit, in which case json_parse refuses it. */
bool json_is_over_limit(const char *text, size_t size);

/* NULL unless `text` is one JSON value, perhaps after a byte order mark, within the limits. */
const cJSON *json_parse(struct arena *arena, const char *text, size_t size);
/* The same without the limit on values, since whatever was stored must open again. */
const cJSON *json_parse_stored(struct arena *arena, const char *text, size_t size);

/* Hands a tree that the caller built to the arena. */
cJSON *json_own(struct arena *arena, cJSON *json);
const char *json_print(struct arena *arena, const cJSON *json);

/* Follows names joined by dots, such as "error.code", ignoring case. NULL if `json` is NULL or a
 * step is missing. */
const cJSON *json_at(const cJSON *json, const char *names);
/* NULL unless a string that is not empty is there. */
const char *json_text(const cJSON *json, const char *names);
