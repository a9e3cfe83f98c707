/* Seeded property tests of the stopping rule, driven as the wait loop drives it. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "client/rule.h"

enum { SEEDS = 200, MINUTE_MS = 60000, HALF_HOUR_MS = 30 * MINUTE_MS, NEVER_MS = 2 * HALF_HOUR_MS };
enum { GRAPH_MS = 13, ARM_MS = 100, LOGIN_MS = 334, IDENTITY_MS = 2000 };
static const int64_t paces_ms[] = {GRAPH_MS, ARM_MS, LOGIN_MS, IDENTITY_MS};

struct scenario {
    struct rule_settings settings;
    unsigned seed;
    int64_t epoch_ms;
    int64_t lags_ms[8]; /* read in turn */
    int replicas;
    int miss_percent;
    int miss_every; /* so many requests, for ever */
    int silence_percent;
    int64_t jitter_ms;
    int64_t queue_ms;
    int64_t outage_from_ms, outage_until_ms;
    bool outage_stalls; /* replies are held until its end, not refused */
};

struct probe {
    enum answer answer;
    int64_t sent_ms, received_ms;
};

struct outcome {
    bool satisfied;
    int64_t ended_ms;
    int requests;
    int final_run; /* successes heard since the last miss */
};

static struct probe send_probe(struct scenario *in, int request, int64_t now_ms)
{
    int64_t sent_ms = now_ms + in->queue_ms;
    struct probe probe = {ANSWER_YES, sent_ms,
                          sent_ms + 120 + rand_r(&in->seed) % (in->jitter_ms + 1)};
    bool in_outage = sent_ms >= in->outage_from_ms && sent_ms < in->outage_until_ms;
    if (in_outage && in->outage_stalls)
        probe.received_ms = in->outage_until_ms + 120;
    else if (in_outage || rand_r(&in->seed) % 100 < in->silence_percent)
        probe.answer = ANSWER_NONE;
    else if (rand_r(&in->seed) % 100 < in->miss_percent ||
             (in->miss_every && request % in->miss_every == 0) ||
             (in->replicas > 0 && sent_ms < in->lags_ms[request % in->replicas]))
        probe.answer = ANSWER_NOT_YET;
    return probe;
}

/* Also asserts what must hold at every step of every wait. */
static struct outcome run(struct scenario in)
{
    struct rule rule;
    struct probe flying[RULE_MAX_IN_FLIGHT] = {0};
    struct outcome out = {0};
    int in_flight = 0;
    int64_t now_ms = 0;
    int64_t reply_ms = 0;
    int64_t launched_ms = -NEVER_MS;
    rule_start(&rule, in.settings, in.epoch_ms);
    assert_true(rule_next_probe_ms(&rule) <= in.epoch_ms);
    while (!rule_satisfied(&rule) && now_ms < HALF_HOUR_MS) {
        int first = 0;
        for (int i = 1; i < in_flight; i++)
            first = flying[i].received_ms < flying[first].received_ms ? i : first;
        int64_t due_ms = rule_next_probe_ms(&rule);
        assert_true(due_ms != INT64_MAX || in_flight > 0);
        due_ms = due_ms == INT64_MAX ? due_ms : due_ms - in.epoch_ms;
        due_ms = due_ms > launched_ms + in.queue_ms ? due_ms : launched_ms + in.queue_ms;
        if (in_flight == 0 || due_ms < flying[first].received_ms) {
            now_ms = due_ms > now_ms ? due_ms : now_ms;
            assert_true(in_flight < (reply_ms > 2000 ? 1 : RULE_MAX_IN_FLIGHT));
            assert_true(now_ms - launched_ms >= in.settings.min_interval_ms);
            launched_ms = now_ms;
            rule_launched(&rule, in.epoch_ms + now_ms);
            flying[in_flight++] = send_probe(&in, out.requests++, now_ms);
            assert_false(rule_satisfied(&rule));
            continue;
        }
        struct probe probe = flying[first];
        flying[first] = flying[--in_flight];
        now_ms = probe.received_ms;
        reply_ms = probe.received_ms - probe.sent_ms;
        rule_observe(&rule, probe.answer, in.epoch_ms + probe.sent_ms, in.epoch_ms + now_ms);
        assert_true(probe.answer == ANSWER_YES || !rule_satisfied(&rule));
        if (probe.answer != ANSWER_NONE)
            out.final_run = probe.answer == ANSWER_YES ? out.final_run + 1 : 0;
    }
    out.satisfied = rule_satisfied(&rule);
    out.ended_ms = now_ms;
    return out;
}

static struct scenario any_scenario(unsigned seed)
{
    struct scenario in = {.settings.min_interval_ms = paces_ms[seed % 4], .seed = seed};
    in.miss_percent = rand_r(&in.seed) % 4;
    in.silence_percent = rand_r(&in.seed) % 30;
    in.jitter_ms = rand_r(&in.seed) % 2 ? rand_r(&in.seed) % 3000 : 0;
    in.queue_ms = rand_r(&in.seed) % 2 ? rand_r(&in.seed) % 40000 : 0;
    return in;
}

static void every_wait_ends_on_three_samples_and_five_seconds_at_least(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct outcome out = run(any_scenario(seed));
        assert_true(out.satisfied);
        assert_true(out.final_run >= 3);
        assert_true(out.ended_ms >= 5000);
    }
}

static void the_clocks_origin_changes_nothing(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct scenario in = any_scenario(seed);
        int64_t ended_ms = run(in).ended_ms;
        in.epoch_ms = seed % 2 ? INT64_C(1) << 50 : -HALF_HOUR_MS;
        assert_int_equal(run(in).ended_ms, ended_ms);
    }
}

static void replicas_in_turn_end_it_within_20_s_after_the_last(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 10 * SEEDS; seed++) {
        struct scenario in = {.settings.min_interval_ms = paces_ms[seed % 3], .seed = seed};
        int64_t last_ms = 0;
        in.replicas = 2 + rand_r(&in.seed) % 7;
        for (int i = 0; i < in.replicas; i++) {
            in.lags_ms[i] = rand_r(&in.seed) % 3 ? rand_r(&in.seed) % 10001 : 0;
            last_ms = in.lags_ms[i] > last_ms ? in.lags_ms[i] : last_ms;
        }
        assert_in_range(run(in).ended_ms, last_ms, last_ms + 20000);
    }
}

static void broken_replies_do_not_hide_a_late_replica(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct scenario in = {.settings.min_interval_ms = paces_ms[seed % 3],
                              .seed = seed,
                              .lags_ms = {0, 0, 0, MINUTE_MS},
                              .replicas = 4,
                              .silence_percent = 15};
        assert_in_range(run(in).ended_ms, MINUTE_MS, 2 * MINUTE_MS);
    }
}

static void rare_misses_end_it_after_five_minutes_and_frequent_ones_never(void **state)
{
    (void)state;
    for (int every = 2; every <= 20; every++) {
        struct outcome out = run((struct scenario){.settings.min_interval_ms = paces_ms[every % 2],
                                                   .miss_every = every});
        assert_int_equal(out.satisfied, every > 14);
        assert_true(out.ended_ms >= 5 * MINUTE_MS);
    }
}

static void an_outage_is_not_evidence(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct scenario in = {.settings.min_interval_ms = paces_ms[seed % 3], .seed = seed};
        in.outage_from_ms = rand_r(&in.seed) % 1000;
        in.outage_until_ms = 30000 + rand_r(&in.seed) % MINUTE_MS;
        in.outage_stalls = seed % 2;
        struct outcome out = run(in);
        assert_in_range(out.ended_ms, in.outage_until_ms + 2500, in.outage_until_ms + 20000);
        assert_true(out.final_run >= 25);
    }
}

static void a_hopeless_check_costs_few_requests(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        struct scenario missing = {.settings.min_interval_ms = paces_ms[i], .miss_percent = 100};
        struct scenario silent = {.settings.min_interval_ms = paces_ms[i], .silence_percent = 100};
        assert_false(run(missing).satisfied || run(silent).satisfied);
        assert_in_range(run(missing).requests, 60, 250);
        assert_in_range(run(silent).requests, 60, 300);
    }
}

static void contention_trades_samples_for_time(void **state)
{
    (void)state;
    int requests = INT32_MAX;
    for (int64_t queue_ms = 200; queue_ms < 200000; queue_ms *= 2) {
        struct outcome out =
            run((struct scenario){.settings.min_interval_ms = ARM_MS, .queue_ms = queue_ms});
        assert_in_range(out.requests, 3, requests);
        assert_true(out.ended_ms <= 25000 + 3 * queue_ms);
        requests = out.requests;
    }
    assert_int_equal(requests, 3);
}

static void a_plain_count_is_exact_and_takes_a_second_a_sample(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct scenario in = any_scenario(seed);
        int wanted = 1 + (int)seed % 12;
        in.settings.consecutive_successes = wanted;
        struct outcome out = run(in);
        assert_int_equal(out.final_run, wanted);
        assert_true(out.ended_ms >= (int64_t)(out.requests - 1) * 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wait_ends_on_three_samples_and_five_seconds_at_least),
        cmocka_unit_test(the_clocks_origin_changes_nothing),
        cmocka_unit_test(replicas_in_turn_end_it_within_20_s_after_the_last),
        cmocka_unit_test(broken_replies_do_not_hide_a_late_replica),
        cmocka_unit_test(rare_misses_end_it_after_five_minutes_and_frequent_ones_never),
        cmocka_unit_test(an_outage_is_not_evidence),
        cmocka_unit_test(a_hopeless_check_costs_few_requests),
        cmocka_unit_test(contention_trades_samples_for_time),
        cmocka_unit_test(a_plain_count_is_exact_and_takes_a_second_a_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
