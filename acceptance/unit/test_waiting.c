/* Contexts, gates, budgets and Retry-After. No test has an upper bound on time but "never". */
#include "acceptance/unit/draw.h"
#include "base/duration.h"
#include "base/gate.h"
#include "client/budget.h"
#include "client/http.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

static void cancelling_reaches_every_context_below_and_none_above(void **state)
{
    (void)state;
    SCOPED_CONTEXT(root, NULL, NO_DEADLINE);
    SCOPED_CONTEXT(sibling, root, NO_DEADLINE);
    SCOPED_CONTEXT(parent, root, NO_DEADLINE);
    SCOPED_CONTEXT(first, parent, NO_DEADLINE);
    struct context *middle = context_new(parent, NO_DEADLINE);
    SCOPED_CONTEXT(last, parent, NO_DEADLINE);
    context_free(middle);

    context_cancel(parent);
    SCOPED_CONTEXT(late, first, NO_DEADLINE);
    assert_true(context_cancelled(first) && context_cancelled(last) && context_cancelled(late));
    assert_false(context_ended(root) || context_ended(sibling));
    assert_false(context_wait(late, NO_DEADLINE));
}

static void a_child_keeps_to_its_parents_deadline(void **state)
{
    (void)state;
    int64_t deadline_ms = clock_now_ms() + 30;
    SCOPED_CONTEXT(parent, NULL, deadline_ms);
    SCOPED_CONTEXT(child, parent, NO_DEADLINE);
    assert_false(context_sleep_until(child, NO_DEADLINE));
    assert_true(clock_now_ms() >= deadline_ms && !context_cancelled(child));
}

static void a_wake_up_is_kept_for_a_wait_and_ignored_by_a_sleep(void **state)
{
    (void)state;
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    context_wake(context);
    assert_true(context_wait(context, NO_DEADLINE));
    context_wake(context);
    int64_t until_ms = clock_now_ms() + 30;
    assert_true(context_sleep_until(context, until_ms) && clock_now_ms() >= until_ms);
}

static int64_t precise_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void a_sleep_is_never_a_fraction_of_a_millisecond_short(void **state)
{
    (void)state;
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    for (useconds_t into_millisecond_us = 0; into_millisecond_us < 1000;
         into_millisecond_us += 50) {
        usleep(into_millisecond_us);
        int64_t started_ns = precise_ns();
        assert_true(context_sleep_until(context, clock_now_ms() + 2));
        assert_true(precise_ns() - started_ns >= 2000000);
    }
}

struct visitor {
    pthread_t thread;
    struct context *context;
    struct gate *gate;
    int *admitted, place;
};

static void *visit(void *argument)
{
    struct visitor *visitor = argument;
    if (gate_enter(visitor->gate, visitor->context)) {
        visitor->place = ++*visitor->admitted;
        gate_leave(visitor->gate);
    }
    return NULL;
}

static void a_gate_admits_in_order_and_lets_a_cancelled_waiter_go(void **state)
{
    (void)state;
    SCOPED_CONTEXT(holder, NULL, NO_DEADLINE);
    struct gate gate = {0};
    int admitted = 0;
    assert_true(gate_enter(&gate, holder));

    struct visitor visitors[4];
    for (size_t i = 0; i < ARRAY_LENGTH(visitors); i++) {
        const struct gate_waiter *ahead = __atomic_load_n(&gate.last, __ATOMIC_SEQ_CST);
        visitors[i] = (struct visitor){
            .context = context_new(NULL, NO_DEADLINE), .gate = &gate, .admitted = &admitted};
        pthread_create(&visitors[i].thread, NULL, visit, &visitors[i]);
        while (__atomic_load_n(&gate.last, __ATOMIC_SEQ_CST) == ahead)
            usleep(1000);
    }
    context_cancel(visitors[1].context);
    pthread_join(visitors[1].thread, NULL);
    assert_int_equal(admitted, 0);

    gate_leave(&gate);
    static const int places[] = {1, 0, 2, 3};
    for (size_t i = 0; i < ARRAY_LENGTH(visitors); i++) {
        if (i != 1)
            pthread_join(visitors[i].thread, NULL);
        assert_int_equal(visitors[i].place, places[i]);
        context_free(visitors[i].context);
    }
    assert_false(gate.held);
}

static void requests_are_spaced_by_the_tightest_budget_whatever_the_case_of_its_key(void **state)
{
    (void)state;
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    int64_t started_ms = clock_now_ms();
    for (int i = 0; i < 4; i++) {
        const struct budget both[] = {{BUDGET_LOGIN, i % 2 ? "a" : "A"}, {BUDGET_GRAPH, NULL}};
        assert_true(budget_spend(context, both, ARRAY_LENGTH(both)));
    }
    assert_true(clock_now_ms() - started_ms >= 3 * budget_interval_ms(BUDGET_LOGIN));
}

static void a_pause_outweighs_a_burst_and_holds_up_no_other_budget(void **state)
{
    (void)state;
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    budget_pause((struct budget){BUDGET_ARM, "paused"}, MINUTES(1000));
    budget_pause((struct budget){BUDGET_ARM, "paused"}, 1);
    assert_true(budget_spend(context, &(struct budget){BUDGET_ARM, "other"}, 1));
    assert_true(budget_spend(context, &(struct budget){BUDGET_HOST, "paused"}, 1));
    SCOPED_CONTEXT(brief, NULL, clock_now_ms() + 100);
    assert_false(budget_spend(brief, &(struct budget){BUDGET_ARM, "paused"}, 1));
}

static void *finish_one_request(void *budget)
{
    usleep(50000);
    budget_finish(budget, 1);
    return NULL;
}

static void a_silent_service_gets_no_more_requests_until_one_is_over(void **state)
{
    (void)state;
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    struct budget budget = {BUDGET_ARM, "silent"};
    for (int i = 0; i < 64; i++)
        assert_true(budget_spend(context, &budget, 1));
    SCOPED_CONTEXT(brief, NULL, clock_now_ms() + 300);
    assert_false(budget_spend(brief, &budget, 1));

    pthread_t thread;
    pthread_create(&thread, NULL, finish_one_request, &budget);
    assert_true(budget_spend(context, &budget, 1));
    pthread_join(thread, NULL);
}

static void retry_after_is_read_in_each_form_and_capped(void **state)
{
    (void)state;
    static const struct {
        const char *header;
        int64_t ms;
    } cases[] = {
        {"Retry-After: 7", 7000},
        {"retry-after:0.25", 250},
        {"Retry-After: Thu, 01 Jan 2026 00:00:09 GMT", 9000},
        {"Retry-After: Wed, 31 Dec 2025 00:00:00 GMT", 0},
        {"Retry-After: 99999999999999999999", MINUTES(5)},
        {"Retry-After: -1", 0},
        {"Retry-After: nan", 0},
        {"Retry-After: soon", 0},
        {"Retry-After:", 0},
        {"Retry-After-Ms: 7", 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const char *headers[] = {"Date: Thu, 01 Jan 2026 00:00:00 GMT", cases[i].header};
        struct http_reply reply = {.headers = {headers, ARRAY_LENGTH(headers)}};
        assert_int_equal(http_retry_after_ms(&reply), cases[i].ms);
    }
}

int main(void)
{
    alarm(120); /* a fault here is likely to be a hang */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cancelling_reaches_every_context_below_and_none_above),
        cmocka_unit_test(a_child_keeps_to_its_parents_deadline),
        cmocka_unit_test(a_wake_up_is_kept_for_a_wait_and_ignored_by_a_sleep),
        cmocka_unit_test(a_sleep_is_never_a_fraction_of_a_millisecond_short),
        cmocka_unit_test(a_gate_admits_in_order_and_lets_a_cancelled_waiter_go),
        cmocka_unit_test(requests_are_spaced_by_the_tightest_budget_whatever_the_case_of_its_key),
        cmocka_unit_test(a_pause_outweighs_a_burst_and_holds_up_no_other_budget),
        cmocka_unit_test(a_silent_service_gets_no_more_requests_until_one_is_over),
        cmocka_unit_test(retry_after_is_read_in_each_form_and_capped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
