#include "client/rule.h"

enum {
    RUN_SAMPLES = 80,
    FEWEST_SAMPLES = 3,
    SHORTEST_WINDOW_MS = 8000,
    LONGEST_WINDOW_MS = 28000,
    PLAIN_INTERVAL_MS = 1000,
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value > high ? high : larger(value, low);
}

static int64_t window_ms(const struct rule *rule)
{
    int64_t waited_ms = rule->last_sent_ms - rule->run_ms - rule->started_ms;
    return clamp(larger(waited_ms / 4, 5 * rule->longest_broken_run_ms), SHORTEST_WINDOW_MS,
                 LONGEST_WINDOW_MS);
}

static int64_t interval_ms(const struct rule *rule)
{
    int64_t wanted_ms = rule->settings.consecutive_successes > 0 ? PLAIN_INTERVAL_MS
                                                                 : window_ms(rule) / RUN_SAMPLES;
    return larger(wanted_ms, rule->settings.min_interval_ms);
}

static bool run_suffices(const struct rule *rule)
{
    if (rule->settings.consecutive_successes > 0)
        return rule->run_samples >= rule->settings.consecutive_successes;
    if (rule->run_ms >= LONGEST_WINDOW_MS)
        return rule->run_samples >= FEWEST_SAMPLES;
    return rule->run_ms >= window_ms(rule) &&
           (rule->run_samples >= RUN_SAMPLES || rule->run_samples * rule->run_ms >= 400000);
}

void rule_start(struct rule *rule, struct rule_settings settings, int64_t now_ms)
{
    *rule = (struct rule){
        .settings = settings, .started_ms = now_ms, .resume_ms = now_ms, .last_sent_ms = now_ms};
    rule->launched_ms = now_ms - interval_ms(rule);
}

int64_t rule_next_probe_ms(const struct rule *rule)
{
    bool overlaps =
        rule->settings.consecutive_successes == 0 && rule->run_samples > 0 && !rule->unanswered;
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
    if (answer == ANSWER_YES) {
        if (rule->run_samples++ > 0 && !rule->unanswered)
            rule->run_ms += larger(sent_ms - rule->last_sent_ms, 0);
        rule->unanswered = 0;
    } else if (answer == ANSWER_NOT_YET) {
        rule->longest_broken_run_ms = larger(rule->longest_broken_run_ms, rule->run_ms);
        rule->run_samples = 0;
        rule->run_ms = 0;
        rule->unanswered = 0;
        if (rule->settings.consecutive_successes == 0)
            rule->resume_ms = now_ms + clamp((now_ms - rule->started_ms) / 20, 500, 5000);
    } else {
        rule->unanswered = (int)clamp(rule->unanswered + 1, 1, 8);
        rule->resume_ms = larger(rule->resume_ms, now_ms + (INT64_C(25) << rule->unanswered));
    }
    rule->last_sent_ms = larger(rule->last_sent_ms, sent_ms);
    rule->satisfied = run_suffices(rule);
}

bool rule_satisfied(const struct rule *rule)
{
    return rule->satisfied;
}
