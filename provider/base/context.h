/* Cancellation and deadlines. Contexts form a tree, and cancelling one cancels all below it. One
 * thread at a time waits on a context; any thread may wake it, cancel it or give it a child. All
 * times are on the monotonic clock. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

#define NO_DEADLINE INT64_MAX

struct context;

int64_t clock_now_ms(void);

/* `parent` may be NULL. It must outlive the child, which also keeps to its deadline. */
struct context *context_new(struct context *parent, int64_t deadline_ms);
void context_free(struct context *context);
void context_cleanup(struct context **context);
#define SCOPED_CONTEXT(name, parent, deadline_ms)                                                  \
    CLEANUP(context_cleanup) struct context *(name) = context_new(parent, deadline_ms)

void context_cancel(struct context *context);
bool context_cancelled(struct context *context);
/* Cancelled, or past its deadline. */
bool context_ended(struct context *context);

/* Blocks until a wake-up, `until_ms` or the context's end, and returns false for the last. A
 * wake-up sent while nobody waits is kept for the next wait. */
bool context_wait(struct context *context, int64_t until_ms);
void context_wake(struct context *context);

/* Ignores wake-ups. False if the context ended first. */
MUST_USE bool context_sleep_until(struct context *context, int64_t until_ms);
