/* Facts about a cloud that do not change, learned once and kept for the process. Keys are compared
 * ignoring case. Any thread may call these. */
#pragma once

#include "base/gate.h"

/* NULL if nothing was put. The text lives as long as the process. */
const char *memo_get(const char *key);
/* Copies both. */
void memo_put(const char *key, const char *text);

/* Whoever finds nothing holds this while asking Azure, so that the others need not ask too. */
struct gate *memo_gate(const char *key);
