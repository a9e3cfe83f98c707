#ifndef MODEL_WAITERS_H
#define MODEL_WAITERS_H

/* Ways to wait for a trial's write, in virtual time: the shipped rule and its peers. */

#include "client/rule.h"
#include "world.h"

/* The provider's default timeout. A wait that has not ended by then counts as ending there. */
enum { WAITER_TIMEOUT_MS = 30 * 60 * 1000 };

/* How a service's rate limits bear on the checks that share it. */
struct service {
    int64_t min_interval_ms;
    double samples_per_s; /* the shared budget; 0 for none */
    double burst;
};

/* Runs the shipped rule on `count` trials at once, and writes when each wait ended. */
void wait_by_rule(const struct service *service, struct trial *trials, int64_t *out_ended_ms,
                  size_t count);

/* A fixed count of successes in a row, with a pause after each answer. Returns when it ended. */
int64_t wait_by_count(struct trial *trial, int successes, int64_t pause_ms);

#endif
