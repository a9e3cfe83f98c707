/* Durations as Go writes them, and RFC 3339 times. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

#define SECONDS(count) ((int64_t)(count)*1000)
#define MINUTES(count) SECONDS((int64_t)(count)*60)

/* Returns NULL, or what is wrong with `text`. Fractions of a millisecond round up. */
MUST_USE const char *duration_parse(const char *text, int64_t *duration_ms);

/* For people: "450ms", "12.3s", "4m05s". */
const char *duration_format(struct arena *arena, int64_t duration_ms);

/* False if `text` is NULL or not such a time. */
MUST_USE bool timestamp_parse(const char *text, int64_t *unix_ms);

/* The wall clock, for display only: no wait may depend on it. */
const char *timestamp_now(struct arena *arena);
