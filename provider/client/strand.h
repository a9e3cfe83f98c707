/* The record of one check within a wait: what its samples said, and whether that is enough. A check
 * and those that follow from it form a chain of strands. Only the waiting thread touches one. */
#pragma once

#include "client/check.h"
#include "client/rule.h"

struct strand {
    const struct check *check;
    struct strand *then;
    struct context *context; /* the parent of its samples' contexts */
    struct rule rule;
    int consecutive_successes;
    int64_t started_ms;
    bool passed, refused;

    int in_flight;
    const struct probe *newest; /* while it is in flight */
    uint64_t last_flight;       /* its samples' own: see struct probe */

    int64_t samples, misses, last_miss_ms;
    int refusals; /* in a row */
    int64_t first_refusal_ms, last_refusal_ms;

    struct finding latest;    /* of any kind */
    struct finding last_miss; /* the latest answer that was not "yes" */
    struct observation seen;  /* the latest "yes" */
    bool has_seen, sticky;

    struct arena check_arena, latest_arena, miss_arena, seen_arena;
};

struct strand *strand_new(const struct check *check, struct context *parent,
                          int consecutive_successes, int64_t now_ms);
/* Frees the whole chain, which must have no sample in flight. */
void strand_free(struct strand *strand);
bool strand_is_idle(const struct strand *strand);

/* When to launch its next sample; NO_DEADLINE for not now. */
int64_t strand_due_ms(const struct strand *strand);

/* Takes in a sample, and may take over the probe's arena. If the sample displaced the strands that
 * followed this one, returns them, cancelled, to be freed when they are idle. */
MUST_USE struct strand *strand_record(struct strand *strand, struct probe *probe,
                                      struct observation observation, int64_t now_ms);

/* The strand of the chain that best explains why it has not passed, or NULL if it has. */
const struct strand *strand_pending(const struct strand *strand);
