#include "client/strand.h"

/* One replica's "never" may be stale, so it is asked about again, briskly, before it counts. */
#define REFUSAL_SPAN_MS 2000
#define REFUSAL_PAUSE_MS 1000

struct strand *strand_new(const struct check *check, struct context *parent,
                          int consecutive_successes, int64_t now_ms)
{
    struct strand *strand = memory_alloc(sizeof *strand);
    strand->check = check;
    strand->context = context_new(parent, NO_DEADLINE);
    strand->consecutive_successes = consecutive_successes;
    strand->started_ms = now_ms;
    strand->latest = (struct finding){.answer = ANSWER_NONE, .what = "no reply has come yet"};
    rule_start(&strand->rule,
               (struct rule_settings){.min_interval_ms = budget_interval_ms(check->pace),
                                      .consecutive_successes = consecutive_successes},
               now_ms);
    return strand;
}

void strand_free(struct strand *strand)
{
    if (!strand)
        return;
    strand_free(strand->then); /* first, since its check may live in this one's */
    context_free(strand->context);
    arena_release(&strand->check_arena);
    arena_release(&strand->latest_arena);
    arena_release(&strand->miss_arena);
    arena_release(&strand->seen_arena);
    memory_free(strand);
}

bool strand_is_idle(const struct strand *strand)
{
    return !strand || (strand->in_flight == 0 && strand_is_idle(strand->then));
}

int64_t strand_due_ms(const struct strand *strand)
{
    if (strand->passed || (strand->newest && strand->newest->queued))
        return NO_DEADLINE;
    if (strand->check->awaits_stragglers && rule_satisfied(&strand->rule))
        return NO_DEADLINE;
    int64_t due_ms = rule_next_probe_ms(&strand->rule);
    int64_t confirm_ms = strand->last_refusal_ms + REFUSAL_PAUSE_MS;
    bool is_confirming = strand->refusals > 0 && strand->latest.answer == ANSWER_NEVER;
    return is_confirming && strand->in_flight == 0 && confirm_ms < due_ms ? confirm_ms : due_ms;
}

static struct finding keep_finding(struct arena *arena, struct finding finding)
{
    arena_release(arena);
    return finding_copy(arena, finding);
}

static void keep_observation(struct strand *strand, struct observation seen)
{
    struct arena *arena = &strand->seen_arena;
    seen.finding = keep_finding(arena, seen.finding);
    seen.subject = text_copy(arena, seen.subject);
    seen.margin_unless_signed_in = text_copy(arena, seen.margin_unless_signed_in);
    seen.warning = text_copy(arena, seen.warning);
    seen.detail = seen.detail ? value_copy(arena, seen.detail) : NULL;
    seen.then = NULL;
    strand->seen = seen;
    strand->has_seen = true;
}

static void count_refusal(struct strand *strand, struct finding finding, int64_t now_ms)
{
    if (finding.answer != ANSWER_NEVER && !finding.over_limit) {
        if (finding.answer != ANSWER_NONE)
            strand->refusals = 0;
        return;
    }
    if (strand->refusals++ == 0)
        strand->first_refusal_ms = now_ms;
    strand->last_refusal_ms = now_ms;
    bool is_local = finding.answer == ANSWER_NEVER && finding.status == 0;
    strand->refused = is_local || (strand->refusals >= REFUSALS_TO_BELIEVE &&
                                   now_ms - strand->first_refusal_ms >= REFUSAL_SPAN_MS);
}

static void count_finding(struct strand *strand, struct finding finding, int64_t sent_ms,
                          int64_t now_ms)
{
    bool is_miss = finding.answer == ANSWER_NOT_YET || finding.answer == ANSWER_NEVER;
    strand->latest = keep_finding(&strand->latest_arena, finding);
    strand->samples += finding.answer != ANSWER_NONE;
    if (is_miss) {
        strand->misses++;
        strand->last_miss_ms = sent_ms;
        strand->last_miss = keep_finding(&strand->miss_arena, finding);
    }
    count_refusal(strand, finding, now_ms);
    rule_observe(&strand->rule, is_miss ? ANSWER_NOT_YET : finding.answer, sent_ms, now_ms);
    strand->passed =
        strand->check->once ? finding.answer == ANSWER_YES : rule_satisfied(&strand->rule);
    if (strand->check->awaits_stragglers && strand->in_flight > 1) /* this sample still counts */
        strand->passed = false;
}

/* The follower inherits the time waited and the last miss: they show how slow today is. */
static void follow(struct strand *strand, struct probe *probe, const struct check *check)
{
    struct strand *then =
        strand_new(check, strand->context, strand->consecutive_successes, strand->started_ms);
    then->last_miss_ms = strand->last_miss_ms;
    if (then->last_miss_ms) {
        rule_launched(&then->rule, then->last_miss_ms);
        rule_observe(&then->rule, ANSWER_NOT_YET, then->last_miss_ms, then->last_miss_ms);
    }
    then->check_arena = *probe->arena;
    *probe->arena = (struct arena){0};
    strand->then = then;
}

static bool changes_subject(const struct strand *strand, const char *subject)
{
    return strand->has_seen && !text_same(subject, strand->seen.subject);
}

struct strand *strand_record(struct strand *strand, struct probe *probe,
                             struct observation observation, int64_t now_ms)
{
    struct finding finding = observation.finding;
    bool is_yes = finding.answer == ANSWER_YES;
    struct strand *displaced = NULL;
    if (is_yes && changes_subject(strand, observation.subject)) {
        finding = finding_revise(finding, ANSWER_NOT_YET, "its replicas disagree about it",
                                 "It was changed or recreated a short while ago. Raise timeout.");
        displaced = strand->then;
        strand->then = NULL;
        if (displaced)
            context_cancel(displaced->context);
    }
    count_finding(strand, finding, probe->sent_ms, now_ms);
    strand->sticky |= probe->sticky;
    if (is_yes)
        keep_observation(strand, observation);
    if (is_yes && observation.then && !strand->then)
        follow(strand, probe, observation.then);
    return displaced;
}

const struct strand *strand_pending(const struct strand *strand)
{
    const struct strand *pending = NULL;
    for (; strand; strand = strand->then)
        if (strand->refused ||
            (!strand->passed && (!pending || pending->latest.answer == ANSWER_YES)))
            pending = strand;
    return pending;
}
