#include "waiters.h"

#include <math.h>
#include <stdlib.h>

/* One check in the wait loop. Its last probe is queued for the budget until `queued_until_ms`. */
struct check {
    struct rule rule;
    struct reply replies[RULE_MAX_IN_FLIGHT]; /* the next to arrive is last */
    int in_flight;
    int64_t queued_until_ms;
    int64_t due_ms;
};

/* A token bucket that serves in order of asking. Returns when the request may leave. */
static int64_t reserve(const struct service *service, double *drained_ms, int64_t now_ms)
{
    if (service->samples_per_s == 0)
        return now_ms;
    double cost_ms = 1000 / service->samples_per_s;
    *drained_ms = fmax(*drained_ms, (double)now_ms) + cost_ms;
    return (int64_t)fmax(*drained_ms - service->burst * cost_ms, (double)now_ms);
}

static void expect(struct check *check, struct reply reply)
{
    if (check->in_flight == RULE_MAX_IN_FLIGHT)
        abort();
    int slot = check->in_flight++;
    for (; slot > 0 && check->replies[slot - 1].received_ms <= reply.received_ms; slot--)
        check->replies[slot] = check->replies[slot - 1];
    check->replies[slot] = reply;
    check->queued_until_ms = reply.sent_ms;
}

static int64_t next_reply_ms(const struct check *check)
{
    return check->in_flight ? check->replies[check->in_flight - 1].received_ms : INT64_MAX;
}

static int64_t next_event_ms(const struct check *check, int64_t now_ms)
{
    int64_t probe_ms = rule_next_probe_ms(&check->rule);
    int64_t earliest_ms = check->queued_until_ms > now_ms ? check->queued_until_ms : now_ms;
    if (probe_ms < earliest_ms)
        probe_ms = earliest_ms;
    return probe_ms < next_reply_ms(check) ? probe_ms : next_reply_ms(check);
}

static size_t first_due(const struct check *checks, size_t count)
{
    size_t first = 0;
    for (size_t i = 1; i < count; i++)
        if (checks[i].due_ms < checks[first].due_ms)
            first = i;
    return first;
}

void wait_by_rule(const struct service *service, struct trial *trials, int64_t *out_ended_ms,
                  size_t count)
{
    struct check *checks = calloc(count, sizeof *checks);
    if (!checks)
        abort();
    for (size_t i = 0; i < count; i++)
        rule_start(&checks[i].rule,
                   (struct rule_settings){.min_interval_ms = service->min_interval_ms}, 0);
    double drained_ms = 0;
    for (size_t pending = count; pending > 0;) {
        size_t i = first_due(checks, count);
        struct check *check = &checks[i];
        int64_t now_ms = check->due_ms;
        if (now_ms == next_reply_ms(check)) {
            struct reply reply = check->replies[--check->in_flight];
            rule_observe(&check->rule, reply.answer, reply.sent_ms, now_ms);
        } else {
            rule_launched(&check->rule, now_ms);
            expect(check, trial_read(&trials[i], reserve(service, &drained_ms, now_ms)));
        }
        check->due_ms = next_event_ms(check, now_ms);
        if (rule_satisfied(&check->rule) || now_ms >= WAITER_TIMEOUT_MS) {
            out_ended_ms[i] = now_ms;
            check->due_ms = INT64_MAX;
            pending--;
        }
    }
    free(checks);
}

int64_t wait_by_count(struct trial *trial, int successes, int64_t pause_ms)
{
    int run = 0;
    for (int64_t now_ms = 0;;) {
        struct reply reply = trial_read(trial, now_ms);
        if (reply.answer != ANSWER_NONE)
            run = reply.answer == ANSWER_YES ? run + 1 : 0;
        if (run == successes || reply.received_ms >= WAITER_TIMEOUT_MS)
            return reply.received_ms;
        now_ms = reply.received_ms + pause_ms;
    }
}
