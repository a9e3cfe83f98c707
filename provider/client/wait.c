#include "client/wait.h"

#include "base/duration.h"
#include "base/log.h"
#include "base/numbers.h"
#include "client/wait_report.h"

#define REPORT_INTERVAL_MS SECONDS(1)

struct wait {
    struct context *context;
    const struct wait_spec *spec;
    struct diags *diags;
    struct evidence *evidence;
    int64_t started_ms;
    int64_t margin_end_ms;
};

/* Returns when to report again. With no listener that is never, so an idle hold never wakes. */
static int64_t report(const struct wait *wait, enum wait_phase phase, int64_t end_ms)
{
    if (!wait->spec->report)
        return NO_DEADLINE;
    int64_t now_ms = clock_now_ms();
    wait->spec->report(wait->spec->listener,
                       &(struct wait_progress){.phase = phase,
                                               .elapsed_ms = now_ms - wait->started_ms,
                                               .remaining_ms = larger(end_ms - now_ms, 0),
                                               .evidence = wait->evidence,
                                               .count = wait->spec->count});
    return now_ms + REPORT_INTERVAL_MS;
}

static bool hold(const struct wait *wait, enum wait_phase phase, int64_t end_ms)
{
    for (int64_t until_ms = clock_now_ms(); until_ms < end_ms;) {
        until_ms = smaller(report(wait, phase, end_ms), end_ms);
        if (!context_sleep_until(wait->context, until_ms))
            return false;
    }
    return !context_ended(wait->context);
}

static enum margin margin_owed(const struct strand *strand)
{
    bool saw_it_arrive = strand->seen.margin_unless_missed && strand->misses > 0;
    return saw_it_arrive ? MARGIN_NONE : strand->seen.margin;
}

/* Borrows from the sampler. */
static struct evidence weigh(const struct track *track)
{
    const struct strand *pending = strand_pending(track->strand);
    struct evidence evidence = {.check = track->strand->check->name,
                                .strength = pending ? STRENGTH_NONE : STRENGTH_DIRECT,
                                .samples = track->samples,
                                .misses = track->misses,
                                .last = (pending ? pending : track->strand)->latest};
    for (const struct strand *strand = track->strand; strand && !pending; strand = strand->then)
        if (strand->sticky || margin_owed(strand) != MARGIN_NONE)
            evidence.strength = STRENGTH_INDIRECT;
    return evidence;
}

static bool signed_in(const struct wait *wait, const char *client_id)
{
    for (size_t i = 0; client_id && i < wait->spec->count; i++)
        if (wait->evidence[i].strength != STRENGTH_NONE &&
            text_equal_fold(wait->spec->checks[i]->signs_in_as, client_id))
            return true;
    return false;
}

static void owe_margin(struct wait *wait, enum margin margin, int64_t birth_ms)
{
    if (margin == MARGIN_NONE)
        return;
    int64_t end_ms =
        (birth_ms ? birth_ms : wait->started_ms) +
        (wait->spec->overrides_margin ? wait->spec->margin_ms : margin_default_ms(margin));
    wait->margin_end_ms = larger(wait->margin_end_ms, end_ms);
}

/* Keeps what must outlive the sampler, and collects a passed check's margins and warnings. */
static void conclude(struct wait *wait, const struct track *track, struct evidence *evidence)
{
    struct arena *arena = wait->diags->arena;
    evidence->last = finding_copy(arena, evidence->last);
    if (evidence->strength == STRENGTH_NONE)
        return;
    for (const struct strand *strand = track->strand; strand; strand = strand->then) {
        const struct observation *seen = &strand->seen;
        if (seen->detail)
            evidence->detail = value_copy(arena, seen->detail);
        if (seen->warning)
            diag_warning(wait->diags, track->strand->check->at, "The evidence is weaker than usual",
                         "%s: %s", evidence->check, seen->warning);
        if (signed_in(wait, seen->margin_unless_signed_in))
            continue;
        owe_margin(wait, margin_owed(strand), seen->birth_ms);
        owe_margin(wait, strand->sticky ? MARGIN_SIGNED_IN_USER : MARGIN_NONE, seen->birth_ms);
    }
}

static enum wait_outcome run_checks(struct wait *wait, struct client *client)
{
    const struct wait_spec *spec = wait->spec;
    int64_t started_ms = clock_now_ms();
    int64_t deadline_ms = started_ms + spec->timeout_ms;
    SCOPED_CONTEXT(timed, wait->context, deadline_ms);
    struct sampler *sampler =
        sampler_new(client, timed, spec->checks, spec->count, spec->consecutive_successes);

    enum sampling result = SAMPLING_PENDING;
    for (;;) {
        for (size_t i = 0; i < spec->count; i++)
            wait->evidence[i] = weigh(sampler_track(sampler, i));
        if (result != SAMPLING_PENDING)
            break;
        result = sampler_run(sampler, report(wait, PHASE_CHECKS, deadline_ms));
    }

    for (size_t i = 0; i < spec->count; i++)
        conclude(wait, sampler_track(sampler, i), &wait->evidence[i]);
    enum wait_outcome outcome = result == SAMPLING_PASSED ? WAIT_READY : WAIT_INTERRUPTED;
    if (result != SAMPLING_PASSED && !context_cancelled(wait->context)) {
        outcome = result == SAMPLING_REFUSED ? WAIT_FAILED : WAIT_TIMED_OUT;
        wait_report_failure(sampler, spec, result, clock_now_ms() - started_ms, wait->diags);
    }
    sampler_free(sampler);
    return outcome;
}

static enum wait_outcome run_phases(struct wait *wait, struct client *client)
{
    const struct wait_spec *spec = wait->spec;
    if (!hold(wait, PHASE_DEFER_START, wait->started_ms + spec->defer_start_ms))
        return WAIT_INTERRUPTED;
    enum wait_outcome outcome = spec->count ? run_checks(wait, client) : WAIT_READY;
    bool goes_on = outcome == WAIT_READY || (outcome == WAIT_TIMED_OUT && spec->tolerate_timeout);
    if (!goes_on)
        return outcome;
    bool held = hold(wait, PHASE_MARGIN, wait->margin_end_ms) &&
                hold(wait, PHASE_DEFER_COMPLETION, clock_now_ms() + spec->defer_completion_ms);
    return held ? outcome : WAIT_INTERRUPTED;
}

struct wait_result wait_run(struct client *client, struct context *context,
                            const struct wait_spec *spec, struct diags *diags)
{
    struct wait wait = {.context = context,
                        .spec = spec,
                        .diags = diags,
                        .evidence = ARENA_ARRAY(diags->arena, struct evidence, spec->count),
                        .started_ms = clock_now_ms()};
    for (size_t i = 0; i < spec->count; i++)
        wait.evidence[i] =
            (struct evidence){.check = spec->checks[i]->name, .last.answer = ANSWER_NONE};

    struct wait_result result = {.outcome = run_phases(&wait, client), .evidence = wait.evidence};
    result.waited_ms = clock_now_ms() - wait.started_ms;
    const char *waited = duration_format(diags->arena, result.waited_ms);
    if (result.outcome == WAIT_INTERRUPTED)
        diag_error(diags, NULL, "The wait was interrupted",
                   "It was stopped after %s. Nothing was stored, so the next run waits again.",
                   waited);
    else if (result.outcome == WAIT_READY)
        log_info("Ready after %s, with %d checks", waited, (int)spec->count);
    return result;
}
