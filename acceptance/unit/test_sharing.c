/* Which queued requests share a reply. Each reply's status is the number of its exchange. */
#include "acceptance/unit/draw.h"
#include "client/probe.h"

#include <pthread.h>
#include <unistd.h>

static atomic_int exchanges, spenders;
static atomic_bool budget_is_open, server_answers;
static struct context *_Atomic latest_sender;

typeof(http_send) numbered_send __asm__("__wrap_http_send");
typeof(budget_spend) real_spend __asm__("__real_budget_spend");
typeof(budget_spend) held_spend __asm__("__wrap_budget_spend");

static bool await_flag(struct context *context, const atomic_bool *flag)
{
    while (!*flag && !context_ended(context))
        usleep(1000);
    return !context_ended(context);
}

static void await_count(const atomic_int *count, int wanted)
{
    while (*count < wanted)
        usleep(1000);
}

struct http_reply numbered_send(struct context *context, struct arena *arena,
                                const struct http_request *request)
{
    latest_sender = context;
    int number = ++exchanges;
    if (!await_flag(context, &server_answers))
        return (struct http_reply){.failure = HTTP_INTERRUPTED};
    return (struct http_reply){.status = number, .body = text_copy(arena, request->url)};
}

bool held_spend(struct context *context, const struct budget *budgets, size_t count)
{
    spenders++;
    return await_flag(context, &budget_is_open) && real_spend(context, budgets, count);
}

struct asker {
    pthread_t thread;
    struct arena arena;
    struct probe probe;
    struct http_request request;
    struct http_reply reply;
};

static void *ask(void *argument)
{
    struct asker *asker = argument;
    asker->reply = probe_send(&asker->probe, &asker->request, &(struct budget){BUDGET_GRAPH}, 1);
    return NULL;
}

/* Returns once it is queued. */
static void start(struct asker *asker)
{
    int earlier = spenders;
    asker->probe.context = context_new(NULL, NO_DEADLINE);
    asker->probe.arena = &asker->arena;
    if (!asker->request.url)
        asker->request.url = "https://example.test/object";
    pthread_create(&asker->thread, NULL, ask, asker);
    await_count(&spenders, earlier + 1);
}

/* Returns the exchange that answered it, or 0. */
static long finish(struct asker *asker)
{
    pthread_join(asker->thread, NULL);
    if (asker->reply.status)
        assert_string_equal(asker->reply.body, asker->request.url);
    context_free(asker->probe.context);
    arena_release(&asker->arena);
    return asker->reply.status;
}

static int hold_everything(void **state)
{
    (void)state;
    exchanges = 0;
    budget_is_open = server_answers = false;
    return 0;
}

static void only_equal_requests_share_a_reply(void **state)
{
    (void)state;
    const char *own_token[] = {"Authorization: Bearer own"};
    const char *other_token[] = {"Authorization: Bearer other"};
    struct asker askers[] = {
        {.request.headers = {own_token, 1}},
        {.request.headers = {own_token, 1}},
        {.request.headers = {other_token, 1}},
        {0},
        {.request.url = "https://example.test/other"},
        {.request.method = "HEAD"},
        {.request.body = "secret"},
        {.request.ca_pem = "authority"},
        {.request.client_cert_pem = "certificate"},
        {.request.client_key_pem = "key"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(askers); i++)
        start(&askers[i]);
    budget_is_open = server_answers = true;
    long shared = finish(&askers[0]);
    for (size_t i = 1; i < ARRAY_LENGTH(askers); i++)
        assert_int_equal(finish(&askers[i]) == shared, i == 1);
    assert_int_equal(exchanges, ARRAY_LENGTH(askers) - 1);
}

static void one_check_never_counts_a_reply_twice(void **state)
{
    (void)state;
    uint64_t last_flight = 0;
    struct asker askers[] = {
        {0}, {.probe.last_flight = &last_flight}, {.probe.last_flight = &last_flight}};
    for (size_t i = 0; i < ARRAY_LENGTH(askers); i++)
        start(&askers[i]);
    budget_is_open = server_answers = true;
    assert_int_equal(finish(&askers[0]), 1);
    assert_int_equal(finish(&askers[1]) + finish(&askers[2]), 1 + 2);
}

static void a_request_that_has_left_answers_no_later_one(void **state)
{
    (void)state;
    struct asker early = {0}, late = {0};
    budget_is_open = true;
    start(&early);
    await_count(&exchanges, 1);
    start(&late);
    server_answers = true;
    assert_int_equal(finish(&early), 1);
    assert_int_equal(finish(&late), 2);
}

static void each_sharer_is_cancelled_alone(void **state)
{
    (void)state;
    struct asker askers[3] = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(askers); i++)
        start(&askers[i]);
    budget_is_open = true;
    await_count(&exchanges, 1);
    size_t sender = 0;
    while (askers[sender].probe.context != latest_sender)
        sender++;

    const size_t in_order[] = {(sender + 1) % 3, sender};
    for (size_t i = 0; i < ARRAY_LENGTH(in_order); i++) {
        context_cancel(askers[in_order[i]].probe.context);
        assert_int_equal(finish(&askers[in_order[i]]), 0);
    }
    server_answers = true;
    assert_int_equal(finish(&askers[(sender + 2) % 3]), 2);
}

int main(void)
{
    alarm(120); /* a fault here is likely to be a hang */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_equal_requests_share_a_reply, hold_everything),
        cmocka_unit_test_setup(one_check_never_counts_a_reply_twice, hold_everything),
        cmocka_unit_test_setup(a_request_that_has_left_answers_no_later_one, hold_everything),
        cmocka_unit_test_setup(each_sharer_is_cancelled_alone, hold_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
