#include "client/sampler.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/worker.h"

#include <pthread.h>

/* Bounds a wait's threads. It is for each kind of budget, so a slow one cannot hold up the rest. */
#define MOST_IN_FLIGHT 48

struct sample {
    struct sample *next;
    struct sampler *sampler;
    struct track *track;
    struct strand *strand;
    struct arena arena;
    struct probe probe;
    struct observation observation;
};

struct displaced {
    struct displaced *next;
    struct strand *strand;
};

struct sampler {
    struct client *client;
    struct context *context;
    struct track *tracks;
    size_t count, pending_count;
    bool refused;
    int in_flight[BUDGET_KINDS];
    struct displaced *displaced;

    pthread_mutex_t lock; /* guards what follows, which the samples' threads fill */
    pthread_cond_t has_arrivals;
    struct sample *arrivals, **arrivals_end;
};

struct sampler *sampler_new(struct client *client, struct context *context,
                            const struct check *const *checks, size_t count,
                            int consecutive_successes)
{
    struct sampler *sampler = memory_alloc(sizeof *sampler);
    sampler->client = client;
    sampler->context = context_new(context, NO_DEADLINE);
    sampler->tracks = memory_alloc(count * sizeof *sampler->tracks);
    sampler->count = sampler->pending_count = count;
    sampler->arrivals_end = &sampler->arrivals;
    pthread_mutex_init(&sampler->lock, NULL);
    pthread_cond_init(&sampler->has_arrivals, NULL);
    int64_t now_ms = clock_now_ms();
    for (size_t i = 0; i < count; i++)
        sampler->tracks[i].strand =
            strand_new(checks[i], sampler->context, consecutive_successes, now_ms);
    return sampler;
}

static void take_sample(void *argument)
{
    struct sample *sample = argument;
    const struct check *check = sample->strand->check;
    sample->observation = check->observe(&sample->probe, check);

    struct sampler *sampler = sample->sampler;
    pthread_mutex_lock(&sampler->lock);
    *sampler->arrivals_end = sample;
    sampler->arrivals_end = &sample->next;
    pthread_cond_signal(&sampler->has_arrivals);
    context_wake(sampler->context);
    pthread_mutex_unlock(&sampler->lock);
}

static void launch(struct sampler *sampler, struct track *track, struct strand *strand,
                   int64_t now_ms)
{
    struct sample *sample = memory_alloc(sizeof *sample);
    sample->sampler = sampler;
    sample->track = track;
    sample->strand = strand;
    sample->probe = (struct probe){.client = sampler->client,
                                   .context = context_new(strand->context, NO_DEADLINE),
                                   .arena = &sample->arena,
                                   .loop = sampler->context,
                                   .queued = true,
                                   .last_flight = &strand->last_flight,
                                   .sent_ms = now_ms};
    strand->newest = &sample->probe;
    strand->in_flight++;
    sampler->in_flight[strand->check->pace]++;
    rule_launched(&strand->rule, now_ms);
    worker_run(take_sample, sample);
}

/* Launches what is due, the longest overdue first, and returns when the next will be. */
static int64_t launch_due(struct sampler *sampler)
{
    for (;;) {
        int64_t first_ms = NO_DEADLINE;
        struct track *first_track = NULL;
        struct strand *first = NULL;
        for (size_t i = 0; i < sampler->count; i++) {
            for (struct strand *strand = sampler->tracks[i].strand; strand; strand = strand->then) {
                bool has_room = sampler->in_flight[strand->check->pace] < MOST_IN_FLIGHT;
                int64_t due_ms = has_room ? strand_due_ms(strand) : NO_DEADLINE;
                if (due_ms < first_ms) {
                    first_ms = due_ms;
                    first_track = &sampler->tracks[i];
                    first = strand;
                }
            }
        }
        int64_t now_ms = clock_now_ms();
        if (!first || first_ms > now_ms)
            return first_ms;
        launch(sampler, first_track, first, now_ms);
    }
}

static void record(struct sampler *sampler, struct sample *sample)
{
    struct strand *strand = sample->strand;
    struct track *track = sample->track;
    track->samples -= strand->samples;
    track->misses -= strand->misses;
    struct strand *chain =
        strand_record(strand, &sample->probe, sample->observation, clock_now_ms());
    track->samples += strand->samples;
    track->misses += strand->misses;

    if (chain) {
        struct displaced *displaced = memory_alloc(sizeof *displaced);
        *displaced = (struct displaced){sampler->displaced, chain};
        sampler->displaced = displaced;
    }
    log_debug("%s: %s", track->strand->check->name,
              finding_describe(&sample->arena, strand->latest));
    sampler->refused |= strand->refused;
    sampler->pending_count -= !strand_pending(track->strand);
}

static void retire(struct sampler *sampler, struct sample *sample)
{
    struct strand *strand = sample->strand;
    /* A sample that was cut short says nothing, and one that comes late is not needed. */
    if (!strand->passed && !sampler->refused && !context_ended(sample->probe.context))
        record(sampler, sample);
    if (strand->newest == &sample->probe)
        strand->newest = NULL;
    strand->in_flight--;
    sampler->in_flight[strand->check->pace]--;
    context_free(sample->probe.context);
    arena_release(&sample->arena);
    memory_free(sample);
}

/* Oldest first: a chain displaced earlier may hang from a strand that was displaced later. */
static bool free_idle_displaced(struct displaced **link)
{
    struct displaced *displaced = *link;
    if (!displaced)
        return true;
    if (!free_idle_displaced(&displaced->next) || !strand_is_idle(displaced->strand))
        return false;
    strand_free(displaced->strand);
    memory_free(displaced);
    *link = NULL;
    return true;
}

static void collect(struct sampler *sampler, bool must_wait)
{
    pthread_mutex_lock(&sampler->lock);
    while (must_wait && !sampler->arrivals)
        pthread_cond_wait(&sampler->has_arrivals, &sampler->lock);
    struct sample *sample = sampler->arrivals;
    sampler->arrivals = NULL;
    sampler->arrivals_end = &sampler->arrivals;
    pthread_mutex_unlock(&sampler->lock);

    while (sample) {
        struct sample *next = sample->next;
        retire(sampler, sample);
        sample = next;
    }
    free_idle_displaced(&sampler->displaced);
}

enum sampling sampler_run(struct sampler *sampler, int64_t until_ms)
{
    for (;;) {
        collect(sampler, false);
        if (sampler->refused)
            return SAMPLING_REFUSED;
        if (sampler->pending_count == 0)
            return SAMPLING_PASSED;
        if (context_ended(sampler->context))
            return SAMPLING_ENDED;
        if (clock_now_ms() >= until_ms)
            return SAMPLING_PENDING;
        int64_t due_ms = launch_due(sampler);
        context_wait(sampler->context, smaller(due_ms, until_ms));
    }
}

const struct track *sampler_track(const struct sampler *sampler, size_t index)
{
    return &sampler->tracks[index];
}

void sampler_free(struct sampler *sampler)
{
    context_cancel(sampler->context);
    for (size_t kind = 0; kind < BUDGET_KINDS; kind++)
        while (sampler->in_flight[kind] > 0)
            collect(sampler, true);
    for (size_t i = 0; i < sampler->count; i++)
        strand_free(sampler->tracks[i].strand);
    context_free(sampler->context);
    pthread_cond_destroy(&sampler->has_arrivals);
    pthread_mutex_destroy(&sampler->lock);
    memory_free(sampler->tracks);
    memory_free(sampler);
}
