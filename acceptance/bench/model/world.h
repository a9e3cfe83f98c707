#ifndef MODEL_WORLD_H
#define MODEL_WORLD_H

/* A model of replication: how a write spreads over replicas, and which of them a read meets. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "client/answer.h"

enum { WORLD_MAX_REPLICAS = 64 };

struct world {
    const char *name;
    const char *special; /* what sets it apart, for the report */
    double median_s;     /* of the log-normal base lag */
    double sigma;
    double straggler;    /* chance that the last replica takes 2 to 6 times the base */
    double far_s;        /* the last third of the replicas get the write this much later */
    double head_start_s; /* the write is this old when the wait begins */
    double rare_share;   /* of the reads, the last replica gets only this share */
    double noise;        /* share of reads that miss for ever */
    double broken;       /* share of reads with no answer */
    double throttled;    /* share of 3 s periods in which no read is answered */
    int64_t sticky_ms;   /* reads in one period of this length meet one replica */
    int64_t jitter_ms;   /* a request takes up to this much longer */
    int replicas;
    bool in_turn;       /* reads go round the replicas in order */
    bool no_first_copy; /* no replica has the write at once */
    bool remote_reader; /* the consumer reads one more replica, which no probe reaches */
    bool held_out;      /* not used to choose the rule's constants */
};

extern const struct world worlds[];
extern const size_t world_count;

/* Aborts on an unknown name. */
const struct world *world_named(const char *name);

/* One write in one world. The same seed gives the same lags, whoever reads. */
struct trial {
    const struct world *world;
    int64_t arrival_ms[WORLD_MAX_REPLICAS];
    int64_t remote_arrival_ms;
    uint64_t seed;
    uint64_t reads;
};

struct reply {
    enum answer answer;
    int64_t sent_ms;
    int64_t received_ms;
};

void trial_start(struct trial *trial, const struct world *world, uint64_t seed);
struct reply trial_read(struct trial *trial, int64_t sent_ms);

/* When the last replica that the consumer may read gets the write. */
int64_t trial_ideal_ms(const struct trial *trial);

/* The chance that a consumer that starts now reads a stale replica. */
double trial_stale_share(const struct trial *trial, int64_t now_ms);

#endif
