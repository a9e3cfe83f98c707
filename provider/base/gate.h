/* A lock that may be held across I/O: first come, first served, and a waiter can be cancelled. It
 * starts zeroed and needs no clean-up. */
#pragma once

#include "base/context.h"

struct gate {
    struct gate_waiter *first, *last;
    bool held;
};

/* False, without the gate, if the context ended first. */
MUST_USE bool gate_enter(struct gate *gate, struct context *context);
void gate_leave(struct gate *gate);
