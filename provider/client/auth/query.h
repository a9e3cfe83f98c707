/* Parameters for URLs that the user or the platform supplies, which may have a query already. */
#pragma once

#include "base/text.h"

/* Adds the parameter unless `value` is NULL or the URL has one of that name. */
const char *query_default(struct arena *arena, const char *url, const char *name,
                          const char *value);
