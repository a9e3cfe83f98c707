#ifndef CLIENT_RULE_H
#define CLIENT_RULE_H

/*
 * The stopping rule: when to probe, and when the answers are enough. It has no clock, does no I/O
 * and allocates nothing, so the benchmark runs it in virtual time. Times are milliseconds on any
 * one monotonic clock. One thread uses a rule at a time.
 */

#include <stdbool.h>
#include <stdint.h>

#include "client/answer.h"

enum { RULE_MAX_IN_FLIGHT = 8 };

struct rule_settings {
    int64_t min_interval_ms;   /* the pace that the service affords one check */
    int consecutive_successes; /* 0: adaptive; else a plain count, one sample a second */
};

/* The fields are private to rule.c. */
struct rule {
    struct rule_settings settings;
    int64_t started_ms;
    int64_t launched_ms;
    int64_t resume_ms;      /* no launch before this */
    int64_t counts_from_ms; /* a yes sent before this belongs to a broken run */
    int64_t heard_ms;       /* when the latest probe ended, */
    int64_t silence_ms;     /* and the latest that brought no answer */
    int64_t last_yes_ms;    /* when the run's newest sample was sent */
    int64_t run_ms;
    int64_t broken_run_ms;
    int64_t window_ms;
    int64_t surplus_ms; /* how long the surplus has been above zero */
    int surplus;
    int run_samples;
    int samples_wanted;
    int miss_streak;
    int silence_streak;
    int in_flight;
    bool seen_yes;
    bool seen_miss;
    bool crowded;
    bool satisfied;
};

void rule_start(struct rule *rule, struct rule_settings settings, int64_t now_ms);

/* When to launch the next probe (perhaps in the past); INT64_MAX while it wants an answer first. */
int64_t rule_next_probe_ms(const struct rule *rule);

void rule_launched(struct rule *rule, int64_t now_ms);

/*
 * Call once for each launch, in order of arrival, with any answer but ANSWER_NEVER. `sent_ms` is
 * when the request left, which is long after the launch if it queued for a rate budget.
 */
void rule_observe(struct rule *rule, enum answer answer, int64_t sent_ms, int64_t now_ms);

/* Changes only in rule_observe. */
bool rule_satisfied(const struct rule *rule);

#endif
