#include "client/rule.h"

#include "base/numbers.h"

/*
 * A wait ends after a run of successes that is long in two ways: in samples, so that it has met
 * every replica, and in time, because reads close together may all meet the same one. What the
 * misses look like sets both lengths. docs/guides/performance.md has the measurements.
 */
enum {
    /* Each early miss before the first success hints at one more replica to meet. */
    USUAL_SAMPLES = 54,
    MOST_SAMPLES = 150,
    USUAL_OPENING_MISSES = 4,
    SAMPLES_PER_OPENING_MISS = 6,

    /* Misses in a row after a run of successes show how long that run was able to deceive. */
    CLEAN_WINDOW_MS = 5000,
    SHORTEST_WINDOW_MS = 6300,
    WINDOW_PER_BROKEN_RUN = 16,
    WINDOW_PAST_BROKEN_RUN_MS = 11000,
    LONGEST_WINDOW_MS = 30000,

    /* A run slower than this needs fewer samples: twice the time, a quarter of the samples. */
    FULL_COUNT_MS = 7900,
    FEWEST_SAMPLES = 3,
    FEWEST_SAMPLES_SPAN_MS = 24000,
    LONGEST_CREDITED_GAP_MS = 15000,

    /* Misses that stay under one in fourteen for five minutes will not pass, and would keep a long
     * run from ever forming. Successes build up a surplus, and each miss uses up thirteen. */
    SURPLUS_PER_MISS = 13,
    ENOUGH_SURPLUS = 80,
    MOST_SURPLUS = 160,
    SURPLUS_SPAN_MS = 300000,

    /* Past either, the budget or the service is overloaded. */
    SPARSE_GAP_MS = 1000,
    SLOW_REPLY_MS = 2000,

    SECOND_LOOK_AFTER_SAMPLES = 10,
    OPENING_PAUSE_MS = 50,
    SHORTEST_PAUSE_MS = 650,
    USUAL_LONGEST_PAUSE_MS = 5000,
    LONGEST_PAUSE_MS = 30000,
    BACKOFF_UNIT_MS = 25,
    MOST_DOUBLINGS = 8,
    PLAIN_INTERVAL_MS = 1000,
};

static bool is_plain_count(const struct rule *rule)
{
    return rule->settings.consecutive_successes > 0;
}

static int64_t interval_ms(const struct rule *rule)
{
    return larger(is_plain_count(rule) ? PLAIN_INTERVAL_MS : rule->window_ms / rule->samples_wanted,
                  rule->settings.min_interval_ms);
}

/* A twelfth of the time waited, and past five minutes a sixtieth: lateness stays in proportion. */
static int64_t pause_ms(const struct rule *rule, int64_t now_ms)
{
    int64_t waited_ms = now_ms - rule->started_ms;
    int64_t longest_ms = smaller(larger(waited_ms / 60, USUAL_LONGEST_PAUSE_MS), LONGEST_PAUSE_MS);
    return smaller(larger(waited_ms / 12, rule->seen_yes ? SHORTEST_PAUSE_MS : OPENING_PAUSE_MS),
                   longest_ms);
}

/* Time spent queued for a budget spreads the samples; time spent on a silent server does not. */
static int64_t credited_ms(const struct rule *rule, int64_t sent_ms)
{
    int64_t most_ms = interval_ms(rule);
    if (rule->silence_ms <= rule->last_yes_ms)
        most_ms = larger(most_ms, SLOW_REPLY_MS) + larger(sent_ms - rule->heard_ms, 0);
    return smaller(larger(sent_ms - rule->last_yes_ms, 0),
                   smaller(most_ms, LONGEST_CREDITED_GAP_MS));
}

static void observe_yes(struct rule *rule, int64_t sent_ms)
{
    rule->seen_yes = true;
    if (sent_ms < rule->counts_from_ms)
        return;
    if (rule->run_samples++ > 0)
        rule->run_ms += credited_ms(rule, sent_ms);
    rule->surplus_ms = rule->surplus > 0 ? rule->surplus_ms + credited_ms(rule, sent_ms) : 0;
    rule->surplus += rule->surplus < MOST_SURPLUS;
    rule->last_yes_ms = larger(rule->last_yes_ms, sent_ms);
    rule->miss_streak = 0;
}

static void observe_miss(struct rule *rule, int64_t sent_ms, int64_t now_ms)
{
    if (++rule->miss_streak == 1) {
        rule->broken_run_ms = rule->run_ms;
    } else {
        int64_t window_ms = smaller(rule->broken_run_ms * WINDOW_PER_BROKEN_RUN,
                                    rule->broken_run_ms + WINDOW_PAST_BROKEN_RUN_MS);
        rule->window_ms = larger(larger(rule->window_ms, SHORTEST_WINDOW_MS),
                                 smaller(window_ms, LONGEST_WINDOW_MS));
    }
    if (!rule->seen_yes && rule->miss_streak > USUAL_OPENING_MISSES)
        rule->samples_wanted =
            (int)smaller(rule->samples_wanted + SAMPLES_PER_OPENING_MISS, MOST_SAMPLES);

    /* Every miss ends the run. Only a prompt second look tells a stray one from a sticky one. */
    rule->counts_from_ms = larger(rule->counts_from_ms, sent_ms);
    if (rule->run_samples < SECOND_LOOK_AFTER_SAMPLES && !is_plain_count(rule)) {
        rule->resume_ms = larger(rule->resume_ms, now_ms + pause_ms(rule, now_ms));
        rule->counts_from_ms = rule->resume_ms;
    }
    rule->run_samples = 0;
    rule->run_ms = 0;
    rule->surplus = (int)larger(rule->surplus - SURPLUS_PER_MISS, 0);
    rule->seen_miss = true;
}

static void observe_silence(struct rule *rule, int64_t sent_ms, int64_t now_ms)
{
    /* Probes that were in flight together failed together: they count as one. */
    if (sent_ms >= rule->silence_ms && rule->silence_streak < MOST_DOUBLINGS)
        rule->silence_streak++;
    rule->silence_ms = now_ms;
    rule->resume_ms =
        larger(rule->resume_ms, now_ms + ((int64_t)BACKOFF_UNIT_MS << rule->silence_streak));
}

static bool run_suffices(const struct rule *rule)
{
    if (is_plain_count(rule))
        return rule->run_samples >= rule->settings.consecutive_successes;
    if (rule->run_samples < FEWEST_SAMPLES)
        return false;
    if (rule->surplus >= ENOUGH_SURPLUS && rule->surplus_ms >= SURPLUS_SPAN_MS)
        return true;
    if (rule->run_ms < rule->window_ms)
        return false;
    if (!rule->seen_miss && rule->run_ms >= FEWEST_SAMPLES_SPAN_MS)
        return true;
    double slowness = (double)larger(rule->run_ms, FULL_COUNT_MS) / FULL_COUNT_MS;
    return rule->run_samples * slowness * slowness >= rule->samples_wanted;
}

void rule_start(struct rule *rule, struct rule_settings settings, int64_t now_ms)
{
    *rule = (struct rule){
        .settings = settings,
        .started_ms = now_ms,
        .resume_ms = now_ms,
        .counts_from_ms = now_ms,
        .heard_ms = now_ms,
        .silence_ms = now_ms,
        .last_yes_ms = now_ms,
        .window_ms = CLEAN_WINDOW_MS,
        .samples_wanted = USUAL_SAMPLES,
    };
    rule->launched_ms = now_ms - interval_ms(rule);
}

int64_t rule_next_probe_ms(const struct rule *rule)
{
    /* Overlap only within a healthy run; in a crowd a spare probe only lengthens the queue. */
    bool overlaps = !is_plain_count(rule) && rule->run_samples > 0 && rule->silence_streak < 2 &&
                    !rule->crowded;
    if (rule->in_flight >= (overlaps ? RULE_MAX_IN_FLIGHT : 1))
        return INT64_MAX;
    return larger(rule->resume_ms, rule->launched_ms + interval_ms(rule));
}

void rule_launched(struct rule *rule, int64_t now_ms)
{
    rule->launched_ms = now_ms;
    rule->in_flight++;
}

void rule_observe(struct rule *rule, enum answer answer, int64_t sent_ms, int64_t now_ms)
{
    rule->in_flight--;
    rule->crowded = now_ms - sent_ms > SLOW_REPLY_MS ||
                    (rule->run_samples > 0 && sent_ms - rule->last_yes_ms > SPARSE_GAP_MS);
    if (answer == ANSWER_YES)
        observe_yes(rule, sent_ms);
    else if (answer == ANSWER_NOT_YET)
        observe_miss(rule, sent_ms, now_ms);
    else
        observe_silence(rule, sent_ms, now_ms);
    if (answer != ANSWER_NONE)
        rule->silence_streak = 0;
    rule->heard_ms = now_ms;
    rule->satisfied = run_suffices(rule);
}

bool rule_satisfied(const struct rule *rule)
{
    return rule->satisfied;
}
