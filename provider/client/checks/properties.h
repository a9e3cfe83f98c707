/* An object's record holds some JSON: the way to wait for an update. */
#pragma once

#include "base/json.h"
#include "client/check.h"

check_reader properties_check_read;

/* NULL if `actual` contains `wanted`; else the path of keys to the first thing that it lacks. */
const char *properties_lacking(struct arena *arena, const cJSON *actual, const cJSON *wanted);
