#include "base/duration.h"
#include "client/auth/renewal.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct finding unknown_secret = {.answer = ANSWER_NOT_YET, .status = 401};
static const struct finding unknown_tenant = {.answer = ANSWER_NEVER, .status = 400};
static const struct finding missing_file = {.answer = ANSWER_NEVER};
static const struct finding outage = {.answer = ANSWER_NONE, .status = 503};

static void every_token_is_kept_a_while_and_renewed_before_it_expires(void **state)
{
    (void)state;
    for (int64_t lifetime_ms = 0; lifetime_ms < MINUTES(24 * 60);
         lifetime_ms += lifetime_ms / 7 + 1) {
        struct renewal renewal = {0};
        renewal_succeeded(&renewal, lifetime_ms, 0);
        assert_true(renewal.due_ms >= SECONDS(1) && renewal.due_ms >= lifetime_ms / 2);
        assert_true(renewal.due_ms < renewal.expires_ms);
        assert_true(lifetime_ms < SECONDS(2) || renewal.expires_ms < lifetime_ms);
    }
}

/* Fails each attempt as soon as it is due. Returns when the login is given up, or an hour. */
static int64_t given_up_ms(struct finding failure, bool proven, int *attempts)
{
    struct renewal renewal = {0};
    int64_t now_ms = 0;
    for (*attempts = 1; now_ms < MINUTES(60); ++*attempts, now_ms = renewal.due_ms)
        if (renewal_failed(&renewal, failure, proven, now_ms) == ANSWER_NEVER)
            return now_ms;
    return MINUTES(60);
}

static void a_first_login_is_given_up_within_seconds(void **state)
{
    (void)state;
    int attempts;
    assert_in_range(given_up_ms(unknown_secret, false, &attempts), SECONDS(3), SECONDS(5));
    assert_in_range(attempts, 3, 6);
    assert_in_range(given_up_ms(unknown_tenant, false, &attempts), 1, SECONDS(1));
    assert_int_equal(attempts, 2);
    assert_int_equal(given_up_ms(missing_file, false, &attempts), 0);
}

static void a_login_that_has_worked_gets_more_time(void **state)
{
    (void)state;
    int attempts;
    assert_in_range(given_up_ms(unknown_secret, true, &attempts), MINUTES(5), MINUTES(6));
    assert_in_range(attempts, 10, 40);
    assert_in_range(given_up_ms(missing_file, true, &attempts), SECONDS(30), SECONDS(45));
}

static void an_outage_is_never_believed(void **state)
{
    (void)state;
    int attempts;
    assert_int_equal(given_up_ms(outage, false, &attempts), MINUTES(60));
    assert_in_range(attempts, 300, 400);
}

static void a_success_forgets_earlier_refusals(void **state)
{
    (void)state;
    struct renewal renewal = {0};
    for (int64_t now_ms = 0; now_ms < MINUTES(600); now_ms += MINUTES(55)) {
        assert_int_equal(renewal_failed(&renewal, unknown_secret, true, now_ms), ANSWER_NONE);
        renewal_succeeded(&renewal, MINUTES(60), now_ms + SECONDS(1));
    }
}

static void a_token_that_is_always_refused_is_renewed_only_now_and_then(void **state)
{
    (void)state;
    struct renewal renewal = {0};
    int logins = 0;
    for (int64_t now_ms = 0; now_ms < MINUTES(5); now_ms += 50) {
        if (now_ms >= renewal.due_ms) {
            renewal_succeeded(&renewal, MINUTES(60), now_ms);
            logins++;
        }
        renewal_bring_forward(&renewal, now_ms);
    }
    assert_in_range(logins, 5, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_token_is_kept_a_while_and_renewed_before_it_expires),
        cmocka_unit_test(a_first_login_is_given_up_within_seconds),
        cmocka_unit_test(a_login_that_has_worked_gets_more_time),
        cmocka_unit_test(an_outage_is_never_believed),
        cmocka_unit_test(a_success_forgets_earlier_refusals),
        cmocka_unit_test(a_token_that_is_always_refused_is_renewed_only_now_and_then),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
