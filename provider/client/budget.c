#include "client/budget.h"

#include "base/gate.h"
#include "base/numbers.h"
#include "base/text.h"

#include <pthread.h>

/* Each interval is a little longer than its rate needs, since requests bunch up on their way. */
static const struct {
    int64_t interval_ms;
    int64_t burst;
} rates[BUDGET_KINDS] = {
    [BUDGET_GRAPH] = {14, 2},       /* 80 a second: under a quarter of the smallest quota */
    [BUDGET_ARM] = {100, 100},      /* 10 a second: ARM refills 25, into a bucket of 250 */
    [BUDGET_IDENTITIES] = {105, 1}, /* 10 a second: Azure's own limit */
    [BUDGET_IDENTITY] = {2100, 1},  /* 0.5 a second: Azure's own limit */
    [BUDGET_LOGIN] = {340, 1},      /* 3 a second: the real threshold is unpublished */
    [BUDGET_HOST] = {102, 1},       /* 10 a second */
};

/* A service that answers more slowly than the rate must not be sent more and more at once. Its
 * requests would time out together, and their retries would keep it down. */
#define MOST_IN_FLIGHT 64

/* A token bucket, kept as the time at which it will be full again. */
struct bucket {
    struct bucket *next;
    struct arena arena;
    struct budget budget;
    struct gate queue;
    int64_t full_ms;
    int users; /* queued or in flight */
    int in_flight;
    struct context *first_in_queue; /* while it waits for room */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bucket *buckets;

int64_t budget_interval_ms(enum budget_kind kind)
{
    return rates[kind].interval_ms;
}

static int64_t burst_ms(enum budget_kind kind)
{
    return (rates[kind].burst - 1) * rates[kind].interval_ms;
}

/* Call with the lock. On its way it drops full buckets, which remember nothing. */
static struct bucket *find_bucket(struct budget budget)
{
    const char *key = budget.key ? budget.key : "";
    int64_t now_ms = clock_now_ms();
    for (struct bucket **link = &buckets; *link;) {
        struct bucket *bucket = *link;
        if (bucket->budget.kind == budget.kind && text_equal_fold(bucket->budget.key, key))
            return bucket;
        if (bucket->users == 0 && bucket->full_ms <= now_ms) {
            *link = bucket->next;
            arena_release(&bucket->arena);
            memory_free(bucket);
        } else {
            link = &bucket->next;
        }
    }
    struct bucket *bucket = memory_alloc(sizeof *bucket);
    bucket->budget = (struct budget){budget.kind, text_copy(&bucket->arena, key)};
    bucket->next = buckets;
    buckets = bucket;
    return bucket;
}

/* Looks again after each sleep, because a pause may have come meanwhile. */
static bool await_room(struct bucket *bucket, struct context *context)
{
    for (bool alive = !context_ended(context);;) {
        pthread_mutex_lock(&lock);
        int64_t room_ms = bucket->in_flight < MOST_IN_FLIGHT
                              ? bucket->full_ms - burst_ms(bucket->budget.kind)
                              : NO_DEADLINE;
        bool must_wait = alive && room_ms > clock_now_ms();
        bucket->first_in_queue = must_wait ? context : NULL;
        pthread_mutex_unlock(&lock);
        if (!must_wait)
            return alive;
        alive = context_wait(context, room_ms);
    }
}

bool budget_spend(struct context *context, const struct budget *budgets, size_t count)
{
    if (count == 0)
        return !context_ended(context);

    pthread_mutex_lock(&lock);
    struct bucket *bucket = find_bucket(budgets[0]);
    bucket->users++;
    pthread_mutex_unlock(&lock);

    /* Staying first in this queue while joining the next charges all at the moment of sending. */
    bool entered = gate_enter(&bucket->queue, context);
    bool allowed =
        entered && await_room(bucket, context) && budget_spend(context, budgets + 1, count - 1);

    pthread_mutex_lock(&lock);
    if (allowed)
        bucket->full_ms =
            larger(bucket->full_ms, clock_now_ms()) + rates[budgets[0].kind].interval_ms;
    bucket->in_flight += allowed;
    bucket->users -= !allowed;
    if (entered)
        gate_leave(&bucket->queue);
    pthread_mutex_unlock(&lock);
    return allowed;
}

void budget_finish(const struct budget *budgets, size_t count)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++) {
        struct bucket *bucket = find_bucket(budgets[i]);
        bucket->users--;
        if (bucket->in_flight-- == MOST_IN_FLIGHT && bucket->first_in_queue)
            context_wake(bucket->first_in_queue);
    }
    pthread_mutex_unlock(&lock);
}

void budget_pause(struct budget budget, int64_t duration_ms)
{
    pthread_mutex_lock(&lock);
    struct bucket *bucket = find_bucket(budget);
    bucket->full_ms = larger(bucket->full_ms, clock_now_ms() + duration_ms + burst_ms(budget.kind));
    pthread_mutex_unlock(&lock);
}
