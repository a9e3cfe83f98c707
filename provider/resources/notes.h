/* What one call leaves for a later call in the same process. Terraform starts a new process for
 * each phase, and tells a resource nothing about the phase that it is in. Any thread may use it. */
#pragma once

#include <stdbool.h>

enum note_kind {
    NOTE_PIN_REFRESHED,     /* about a pin's ID */
    NOTE_PRINCIPAL_RETIRED, /* about a principal that has just left the state */
};

void note_leave(enum note_kind kind, const char *about);

/* Removes one such note. False if there was none. */
bool note_take(enum note_kind kind, const char *about);
