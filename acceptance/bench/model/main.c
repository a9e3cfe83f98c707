/* Runs one way of waiting in one world, in virtual time, and prints the means as JSON. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "waiters.h"

static const char usage[] =
    "usage: model worlds\n"
    "       model WORLD TRIALS rule INTERVAL_MS SAMPLES_PER_S BURST AT_ONCE HOLD_MS\n"
    "       model WORLD TRIALS count SUCCESSES PAUSE_MS\n"
    "       model WORLD TRIALS sleep MS\n"
    "       model lags INTERVAL_MS SAMPLES_PER_S BURST LAG_MS...\n";

enum { MOST_AT_ONCE = 1000, REPLAYS = 2000 };

struct totals {
    double trials, wait_ms, longest_ms, ideal_ms, stale, requests;
};

static int64_t number(const char *text)
{
    return strtoll(text, NULL, 10);
}

static struct service service_from(char **words)
{
    return (struct service){number(words[0]), strtod(words[1], NULL), strtod(words[2], NULL)};
}

static void add(struct totals *totals, const struct trial *trial, int64_t ended_ms)
{
    totals->trials++;
    totals->wait_ms += (double)ended_ms;
    if ((double)ended_ms > totals->longest_ms)
        totals->longest_ms = (double)ended_ms;
    totals->ideal_ms += (double)trial_ideal_ms(trial);
    totals->stale += trial_stale_share(trial, ended_ms);
    totals->requests += (double)trial->reads;
}

static int report(const struct totals *sum)
{
    printf("{\"wait\": %.3f, \"longest\": %.3f, \"ideal\": %.3f, \"early\": %.5f, "
           "\"requests\": %.1f}\n",
           sum->wait_ms / sum->trials / 1000, sum->longest_ms / 1000,
           sum->ideal_ms / sum->trials / 1000, 100 * sum->stale / sum->trials,
           sum->requests / sum->trials);
    return 0;
}

static int run_rule(const struct world *world, uint64_t count, char **words)
{
    static struct trial trials[MOST_AT_ONCE];
    static int64_t ended_ms[MOST_AT_ONCE];
    struct service service = service_from(words);
    size_t at_once = (size_t)number(words[3]);
    if (at_once < 1 || at_once > MOST_AT_ONCE)
        return 2;
    struct totals totals = {0};
    for (uint64_t seed = 0; seed < count; seed += at_once) {
        for (size_t i = 0; i < at_once; i++)
            trial_start(&trials[i], world, seed + i);
        wait_by_rule(&service, trials, ended_ms, at_once);
        for (size_t i = 0; i < at_once; i++)
            add(&totals, &trials[i], ended_ms[i] + number(words[4]));
    }
    return report(&totals);
}

/* With no successes to count, `ms` is a plain sleep. */
static int run_peer(const struct world *world, uint64_t count, int successes, int64_t ms)
{
    struct totals totals = {0};
    for (uint64_t seed = 0; seed < count; seed++) {
        struct trial trial;
        trial_start(&trial, world, seed);
        add(&totals, &trial, successes ? wait_by_count(&trial, successes, ms) : ms);
    }
    return report(&totals);
}

/* Given lags in place of drawn ones: what a real-time run with those lags should take. */
static int run_lags(struct service service, int replicas, char **lags_ms)
{
    struct world world = {.replicas = replicas};
    struct totals totals = {0};
    for (uint64_t seed = 0; seed < REPLAYS; seed++) {
        struct trial trial;
        trial_start(&trial, &world, seed);
        for (int i = 0; i < replicas; i++)
            trial.arrival_ms[i] = number(lags_ms[i]);
        int64_t ended_ms = 0;
        wait_by_rule(&service, &trial, &ended_ms, 1);
        add(&totals, &trial, ended_ms);
    }
    return report(&totals);
}

static int list_worlds(void)
{
    for (const struct world *w = worlds; w < worlds + world_count; w++)
        printf("{\"name\": \"%s\", \"special\": \"%s\", \"held_out\": %s}\n", w->name, w->special,
               w->held_out ? "true" : "false");
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "worlds") == 0)
        return list_worlds();
    if (argc > 5 && argc - 5 <= WORLD_MAX_REPLICAS && strcmp(argv[1], "lags") == 0)
        return run_lags(service_from(argv + 2), argc - 5, argv + 5);
    if (argc > 4) {
        const struct world *world = world_named(argv[1]);
        uint64_t count = (uint64_t)number(argv[2]);
        if (argc == 9 && strcmp(argv[3], "rule") == 0)
            return run_rule(world, count, argv + 4);
        if (argc == 6 && strcmp(argv[3], "count") == 0)
            return run_peer(world, count, (int)number(argv[4]), number(argv[5]));
        if (argc == 5 && strcmp(argv[3], "sleep") == 0)
            return run_peer(world, count, 0, number(argv[4]));
    }
    (void)fputs(usage, stderr);
    return 2;
}
