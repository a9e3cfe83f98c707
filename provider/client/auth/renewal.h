/* When a token is renewed, and when a failing login is given up. No clock and no I/O. */
#pragma once

#include "client/finding.h"

#include <stdint.h>

/* For one resource's token. It starts zeroed. */
struct renewal {
    int64_t issued_ms, expires_ms;
    int64_t due_ms;          /* nothing is asked of the login service before this */
    int failures;            /* in a row */
    int refusals;            /* those of them that were answers */
    int64_t refused_ms;      /* when the first of those came */
    int early_renewal_count; /* how often a service's refusal has brought a renewal forward */
};

void renewal_succeeded(struct renewal *renewal, int64_t lifetime_ms, int64_t now_ms);

/* Returns what to tell the waiters: "no answer" or "never". `proven` says that this login has
 * worked before, so that a refusal more likely comes from one lagging replica. */
enum answer renewal_failed(struct renewal *renewal, struct finding failure, bool proven,
                           int64_t now_ms);

/* A service refused the token. */
void renewal_bring_forward(struct renewal *renewal, int64_t now_ms);
