#include "client/wait_report.h"

#include "base/duration.h"

#include <inttypes.h>

#define MOST_DIAGNOSTICS 10
#define MOST_IN_PROGRESS_LINE 3

const char *strength_name(enum strength strength)
{
    static const char *const names[] = {
        [STRENGTH_NONE] = "none", [STRENGTH_INDIRECT] = "indirect", [STRENGTH_DIRECT] = "direct"};
    return names[strength];
}

static const char *tally(struct arena *arena, int64_t samples, int64_t misses)
{
    if (samples == 0)
        return "no sample was answered";
    return text_format(arena, "%" PRId64 " of %" PRId64 " samples missed", misses, samples);
}

static const char *explain(struct arena *arena, const struct strand *strand)
{
    struct text_list paragraphs = {0};
    struct finding telling = strand->latest;
    text_list_add(arena, &paragraphs,
                  text_format(arena, "Last answer: %s.", finding_describe(arena, telling)));
    bool latest_tells = strand->refused || telling.answer == ANSWER_NOT_YET;
    if (!latest_tells && strand->misses > 0) {
        telling = strand->last_miss;
        text_list_add(arena, &paragraphs,
                      text_format(arena, "Last miss: %s.", finding_describe(arena, telling)));
    }
    if (strand->latest.answer == ANSWER_YES)
        text_list_add(arena, &paragraphs,
                      "It has been seen, but not for long enough to trust that every replica has "
                      "it. Raise timeout.");
    else if (telling.advice)
        text_list_add(arena, &paragraphs, telling.advice);
    else if (!strand->refused)
        text_list_add(arena, &paragraphs, "If it is only slow, raise timeout.");
    return text_join(arena, paragraphs, "\n\n");
}

void wait_report_failure(const struct sampler *sampler, const struct wait_spec *spec,
                         enum sampling result, int64_t spent_ms, struct diags *diags)
{
    struct arena *arena = diags->arena;
    bool refused = result == SAMPLING_REFUSED;
    enum severity severity = !refused && spec->tolerate_timeout ? SEVERITY_WARNING : SEVERITY_ERROR;
    const char *summary = refused ? "A check cannot pass" : "Timed out waiting for a check";
    int count = 0;
    for (size_t i = 0; i < spec->count; i++) {
        const struct track *track = sampler_track(sampler, i);
        const struct strand *pending = strand_pending(track->strand);
        if (!pending || (refused && !pending->refused) || ++count > MOST_DIAGNOSTICS)
            continue;
        diag_add(diags, severity, spec->checks[i]->at, summary, "%s %s after %s: %s.\n\n%s",
                 spec->checks[i]->name, refused ? "failed" : "did not hold",
                 duration_format(arena, spent_ms), tally(arena, track->samples, track->misses),
                 explain(arena, pending));
    }
    if (count > MOST_DIAGNOSTICS)
        diag_add(diags, severity, NULL, summary,
                 "%d more checks did not hold either. TF_LOG=DEBUG shows every answer.",
                 count - MOST_DIAGNOSTICS);
}

static const char *describe_pending(struct arena *arena, const struct wait_progress *progress)
{
    struct text_list shown = {0};
    int count = 0;
    for (size_t i = 0; i < progress->count; i++) {
        const struct evidence *each = &progress->evidence[i];
        if (each->strength != STRENGTH_NONE || ++count > MOST_IN_PROGRESS_LINE)
            continue;
        const char *state = each->last.answer == ANSWER_YES
                                ? text_format(arena, "seen, confirming (%s)",
                                              tally(arena, each->samples, each->misses))
                                : finding_describe(arena, each->last);
        text_list_add(arena, &shown, text_format(arena, "%s: %s", each->check, state));
    }
    if (count > MOST_IN_PROGRESS_LINE)
        text_list_add(arena, &shown, text_format(arena, "%d more", count - MOST_IN_PROGRESS_LINE));
    return text_format(arena, "%d of %d checks pending: %s", count, (int)progress->count,
                       text_join(arena, shown, "; "));
}

const char *wait_progress_line(struct arena *arena, const struct wait_progress *progress)
{
    static const char *const holds[] = {[PHASE_DEFER_START] = "defer_start",
                                        [PHASE_MARGIN] = "the margin on indirect evidence",
                                        [PHASE_DEFER_COMPLETION] = "defer_completion"};
    const char *elapsed = duration_format(arena, (progress->elapsed_ms + 50) / 100 * 100);
    if (progress->phase == PHASE_CHECKS)
        return text_format(arena, "after %s, %s", elapsed, describe_pending(arena, progress));
    return text_format(arena, "after %s, holding %s more for %s", elapsed,
                       duration_format(arena, (progress->remaining_ms + 50) / 100 * 100),
                       holds[progress->phase]);
}
