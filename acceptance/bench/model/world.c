#include "world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REQUEST_MS = 120, LONGEST_LAG_MS = 900000, THROTTLE_PERIOD_MS = 3000 };

#define LAGS(median, spread, count, late)                                                          \
    .median_s = (median), .sigma = (spread), .replicas = (count), .straggler = (late)
#define TYPICAL LAGS(8, 0.9, 6, 0.05)
#define HELD_OUT .held_out = true

const struct world worlds[] = {
    {"ready", "every replica has the object already", LAGS(0, 0, 6, 0)},
    {"quiet", "", LAGS(2, 0.6, 4, 0.02)},
    {"typical", "", TYPICAL},
    {"slow", "", LAGS(30, 0.9, 8, 0.15)},
    {"wide", "", LAGS(8, 0.9, 24, 0.10)},
    {"sticky", "reads in the same second meet one replica", TYPICAL, .sticky_ms = 1000},
    {"noisy", "2% of reads miss for ever", TYPICAL, .noise = 0.02},
    {"remote", "the consumer reads a replica that no probe reaches", TYPICAL,
     .remote_reader = true},
    {"two regions", "a third of the replicas get the write 40 s later", TYPICAL, .far_s = 40,
     HELD_OUT},
    {"rare replica", "the last replica gets 2% of the reads", TYPICAL, .rare_share = 0.02,
     HELD_OUT},
    {"sticky 5 s", "reads in the same 5 s meet one replica", TYPICAL, .sticky_ms = 5000, HELD_OUT},
    {"sticky 0.3 s", "reads in the same 0.3 s meet one replica", TYPICAL, .sticky_ms = 300,
     HELD_OUT},
    {"sticky and noisy", "both at once", TYPICAL, .sticky_ms = 1000, .noise = 0.02, HELD_OUT},
    {"very noisy", "5% of reads miss for ever", TYPICAL, .noise = 0.05, HELD_OUT},
    {"very wide", "64 replicas", LAGS(8, 0.9, 64, 0.10), HELD_OUT},
    {"throttled", "no answers for half of the time, in spells of 3 s", TYPICAL, .throttled = 0.5,
     HELD_OUT},
    {"broken", "15% of replies are unreadable", TYPICAL, .broken = 0.15, HELD_OUT},
    {"slow link", "a request takes up to 2 s", TYPICAL, .jitter_ms = 1880, HELD_OUT},
    {"late start", "the wait begins 10 s after the write", TYPICAL, .head_start_s = 10, HELD_OUT},
    {"late and sticky", "both at once", TYPICAL, .head_start_s = 10, .sticky_ms = 1000, HELD_OUT},
    {"no first copy", "no replica has the write at once", TYPICAL, .no_first_copy = true, HELD_OUT},
    {"late and wide", "a late start with 24 replicas", LAGS(8, 0.9, 24, 0.10), .head_start_s = 10,
     HELD_OUT},
    {"noisy, no first copy", "both at once", TYPICAL, .no_first_copy = true, .noise = 0.02,
     HELD_OUT},
    {"slow and wide", "the slow world with 20 replicas", LAGS(30, 0.9, 20, 0.15), HELD_OUT},
    {"one step", "every read misses until one moment, and none after", LAGS(8, 0.9, 1, 0),
     .no_first_copy = true, HELD_OUT},
    {"in turn", "reads go round the replicas in order", TYPICAL, .in_turn = true, HELD_OUT},
};
const size_t world_count = sizeof worlds / sizeof worlds[0];

const struct world *world_named(const char *name)
{
    for (size_t i = 0; i < world_count; i++)
        if (strcmp(worlds[i].name, name) == 0)
            return &worlds[i];
    abort();
}

/* Each purpose has its own stream of numbers, so that one draw never shifts another. */
enum purpose { BASE, LAG, STRAGGLER, PHASE, REPLICA, NOISE, BROKEN, THROTTLE, JITTER };

static uint64_t scramble(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9); /* the SplitMix64 finalizer */
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Uniform in [0, 1). */
static double draw(const struct trial *trial, enum purpose purpose, uint64_t index)
{
    uint64_t position = index << 4 | purpose;
    return (double)(scramble(trial->seed + position * UINT64_C(0x9e3779b97f4a7c15)) >> 11) *
           0x1p-53;
}

static bool happens(const struct trial *trial, enum purpose purpose, uint64_t index, double chance)
{
    return chance > 0 && draw(trial, purpose, index) < chance;
}

static int64_t arrival_ms(const struct world *world, double lag_s)
{
    return llround(fmax(fmin(lag_s * 1000, LONGEST_LAG_MS) - world->head_start_s * 1000, 0));
}

static double lag_factor(const struct trial *trial, int replica, bool may_straggle)
{
    double uniform = draw(trial, LAG, (uint64_t)replica);
    if (may_straggle && happens(trial, STRAGGLER, (uint64_t)replica, trial->world->straggler))
        return 2 + 4 * uniform;
    return replica == 0 && !trial->world->no_first_copy ? 0 : 0.15 + 0.85 * uniform;
}

void trial_start(struct trial *trial, const struct world *world, uint64_t seed)
{
    trial->world = world;
    trial->seed = scramble(seed + 1);
    trial->reads = 0;
    double normal = sqrt(-2 * log(1 - draw(trial, BASE, 0))) * cos(2 * M_PI * draw(trial, BASE, 1));
    double base_s = world->median_s * exp(world->sigma * normal);
    for (int i = 0; i < world->replicas; i++) {
        double lag_s = base_s * lag_factor(trial, i, i == world->replicas - 1);
        bool far = 3 * i >= 2 * world->replicas;
        trial->arrival_ms[i] = arrival_ms(world, lag_s + (far ? world->far_s : 0));
    }
    trial->remote_arrival_ms = arrival_ms(world, base_s * lag_factor(trial, world->replicas, true));
}

/* Periods do not begin with the wait. */
static uint64_t period_at(const struct trial *trial, int64_t now_ms, int64_t period_ms)
{
    return (uint64_t)((double)now_ms / (double)period_ms + draw(trial, PHASE, 0));
}

static int replica_read(const struct trial *trial, uint64_t read, int64_t now_ms)
{
    const struct world *world = trial->world;
    if (world->in_turn)
        return (int)((trial->seed + read) % (uint64_t)world->replicas);
    uint64_t choice = world->sticky_ms ? period_at(trial, now_ms, world->sticky_ms) : read;
    double uniform = draw(trial, REPLICA, choice);
    if (world->rare_share == 0)
        return (int)(uniform * world->replicas);
    return (int)fmin(uniform / (1 - world->rare_share) * (world->replicas - 1),
                     world->replicas - 1);
}

struct reply trial_read(struct trial *trial, int64_t sent_ms)
{
    const struct world *world = trial->world;
    uint64_t read = trial->reads++;
    int64_t took_ms = REQUEST_MS + (int64_t)(draw(trial, JITTER, read) * (double)world->jitter_ms);
    int64_t served_ms = sent_ms + took_ms / 2;
    struct reply reply = {ANSWER_YES, sent_ms, sent_ms + took_ms};
    if (happens(trial, BROKEN, read, world->broken) ||
        (world->throttled > 0 &&
         draw(trial, THROTTLE, period_at(trial, served_ms, THROTTLE_PERIOD_MS)) < world->throttled))
        reply.answer = ANSWER_NONE;
    else if (trial->arrival_ms[replica_read(trial, read, served_ms)] > served_ms ||
             happens(trial, NOISE, read, world->noise))
        reply.answer = ANSWER_NOT_YET;
    return reply;
}

int64_t trial_ideal_ms(const struct trial *trial)
{
    if (trial->world->remote_reader)
        return trial->remote_arrival_ms;
    int64_t last_ms = 0;
    for (int i = 0; i < trial->world->replicas; i++)
        if (trial->arrival_ms[i] > last_ms)
            last_ms = trial->arrival_ms[i];
    return last_ms;
}

double trial_stale_share(const struct trial *trial, int64_t now_ms)
{
    if (trial->world->remote_reader)
        return trial->remote_arrival_ms > now_ms;
    int stale = 0;
    for (int i = 0; i < trial->world->replicas; i++)
        stale += trial->arrival_ms[i] > now_ms;
    return (double)stale / trial->world->replicas;
}
