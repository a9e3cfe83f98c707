/* Whether one JSON value holds another: keys by name, array items in any order, and strings
 * ignoring case. */
#pragma once

#include "base/json.h"

/* NULL if `actual` holds all of `wanted`, else the keys that lead to the first part it lacks. */
const char *containment_lacking(struct arena *arena, const cJSON *actual, const cJSON *wanted);
