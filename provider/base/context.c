#include "base/context.h"

#include "base/numbers.h"
#include "base/os.h"

struct context {
    struct context *parent, *first_child, *previous, *next;
    pthread_cond_t changed;
    int64_t deadline_ms;
    bool cancelled, woken;
};

/* One lock for every tree: it is held only to flip a flag or a link. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int64_t clock_now_ms(void)
{
    return os_monotonic_ms();
}

struct context *context_new(struct context *parent, int64_t deadline_ms)
{
    struct context *context = memory_alloc(sizeof *context);
    os_cond_init(&context->changed);
    context->deadline_ms = deadline_ms;
    if (!parent)
        return context;

    pthread_mutex_lock(&lock);
    context->parent = parent;
    context->deadline_ms = smaller(deadline_ms, parent->deadline_ms);
    context->cancelled = parent->cancelled;
    context->next = parent->first_child;
    if (context->next)
        context->next->previous = context;
    parent->first_child = context;
    pthread_mutex_unlock(&lock);
    return context;
}

void context_free(struct context *context)
{
    if (!context)
        return;
    pthread_mutex_lock(&lock);
    if (context->next)
        context->next->previous = context->previous;
    if (context->previous)
        context->previous->next = context->next;
    else if (context->parent)
        context->parent->first_child = context->next;
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(&context->changed);
    memory_free(context);
}

void context_cleanup(struct context **context)
{
    context_free(*context);
}

static void cancel_tree(struct context *context)
{
    context->cancelled = true;
    pthread_cond_signal(&context->changed);
    for (struct context *child = context->first_child; child; child = child->next)
        cancel_tree(child);
}

void context_cancel(struct context *context)
{
    pthread_mutex_lock(&lock);
    cancel_tree(context);
    pthread_mutex_unlock(&lock);
}

bool context_cancelled(struct context *context)
{
    pthread_mutex_lock(&lock);
    bool cancelled = context->cancelled;
    pthread_mutex_unlock(&lock);
    return cancelled;
}

bool context_ended(struct context *context)
{
    return context_cancelled(context) || clock_now_ms() >= context->deadline_ms;
}

bool context_wait(struct context *context, int64_t until_ms)
{
    enum { LONGEST_WAIT_MS = 24 * 60 * 60 * 1000 }; /* fits every system's timeout type */
    until_ms = smaller(until_ms, context->deadline_ms);
    pthread_mutex_lock(&lock);
    for (int64_t now_ms = clock_now_ms();
         !context->cancelled && !context->woken && now_ms < until_ms; now_ms = clock_now_ms())
        os_cond_wait_ms(&context->changed, &lock, smaller(until_ms - now_ms, LONGEST_WAIT_MS));
    context->woken = false;
    pthread_mutex_unlock(&lock);
    return !context_ended(context);
}

void context_wake(struct context *context)
{
    pthread_mutex_lock(&lock);
    context->woken = true;
    pthread_cond_signal(&context->changed);
    pthread_mutex_unlock(&lock);
}

bool context_sleep_until(struct context *context, int64_t until_ms)
{
    /* The clock drops fractions, so a sleep that ended as its last millisecond began could be
     * short. */
    int64_t past_ms = until_ms + (until_ms < NO_DEADLINE);
    while (context_wait(context, past_ms))
        if (clock_now_ms() >= past_ms)
            return true;
    return false;
}
