#include "client/principal/confirm.h"

#include "base/duration.h"
#include "client/principal/sources.h"

enum {
    PAUSE_MS = 250,
    PATIENCE_MS = 22000, /* for a service that gives no answer: longer than one stalled request */
};

/* How many reads in a row must agree, and over how long. The time matters because a burst can
 * reach a single replica; the count, because an identity may be read only every two seconds. */
struct quorum {
    int reads;
    int64_t span_ms;
};

static const struct quorum undisputed = {3, 1500};
static const struct quorum disputed = {5, SECONDS(8)};
static const struct quorum suspect = {10, SECONDS(20)};

/* A run of reads that agree. */
struct poll {
    struct probe *probe;
    const struct principal_key *key;
    const struct principal *pinned; /* NULL for a first lookup */
    struct arena *scratch;          /* holds `last`, and no earlier read */
    struct sighting last;
    int reads;
    int64_t since_ms;
    bool disagreed;
};

static bool same_principal(const struct principal *left, const struct principal *right)
{
    return text_same(left->id, right->id) && text_same(left->display_name, right->display_name);
}

static bool agree(const struct sighting *left, const struct sighting *right)
{
    if (left->finding.answer != right->finding.answer ||
        left->finding.missing != right->finding.missing)
        return false;
    return left->finding.answer != ANSWER_YES ||
           same_principal(&left->principal, &right->principal);
}

static void release_scratch(void *scratch)
{
    arena_release(scratch);
}

static struct poll poll_start(struct probe *probe, const struct principal_key *key,
                              const struct principal *pinned)
{
    struct arena *scratch = ARENA_NEW(probe->arena, struct arena);
    arena_defer(probe->arena, release_scratch, scratch);
    return (struct poll){.probe = probe, .key = key, .pinned = pinned, .scratch = scratch};
}

static struct finding attempt(struct probe *probe, void *argument)
{
    struct poll *poll = argument;
    poll->last = poll->pinned ? principal_recheck(probe, poll->key, poll->pinned)
                              : principal_find(probe, poll->key);
    return poll->last.finding;
}

/* False, with the reason in `last`, if reading on is pointless. */
static bool poll_read(struct poll *poll)
{
    if (poll->reads > 0 && !context_sleep_until(poll->probe->context, clock_now_ms() + PAUSE_MS)) {
        poll->last = (struct sighting){.finding = FINDING_INTERRUPTED};
        return false;
    }
    struct sighting previous = poll->last;
    struct arena previous_arena = *poll->scratch;
    *poll->scratch = (struct arena){0};
    struct probe probe = {
        .client = poll->probe->client, .context = poll->probe->context, .arena = poll->scratch};
    struct finding finding = probe_persist(&probe, PATIENCE_MS, attempt, poll);
    poll->last.finding = finding;
    bool agreed = agree(&previous, &poll->last);
    arena_release(&previous_arena);
    if (finding.answer == ANSWER_NONE || (finding.answer == ANSWER_NEVER && finding.status == 0))
        return false;

    if (poll->reads > 0 && !agreed) {
        poll->disagreed = true;
        poll->reads = 0;
    }
    if (poll->reads++ == 0)
        poll->since_ms = clock_now_ms();
    return true;
}

static bool poll_reached(const struct poll *poll, struct quorum quorum)
{
    return poll->reads >= quorum.reads && clock_now_ms() - poll->since_ms >= quorum.span_ms;
}

static struct sighting unsettled(struct arena *arena, int64_t timeout_ms)
{
    struct finding finding = {
        .answer = ANSWER_NONE,
        .what = text_format(arena, "Azure's replicas still disagreed about it after %s",
                            duration_format(arena, timeout_ms)),
        .advice = "It was probably created, deleted or recreated moments ago. Try again, or raise "
                  "timeout."};
    return (struct sighting){.finding = finding};
}

/* Disagreement is waited out, not planned as unknown. This may be the second plan, made during
 * apply, and Terraform refuses an unknown where the first plan had a value. */
struct sighting principal_settle(struct probe *probe, const struct principal_key *key, bool doubted,
                                 int64_t timeout_ms)
{
    int64_t started_ms = clock_now_ms();
    struct poll poll = poll_start(probe, key, NULL);
    while (poll_read(&poll)) {
        if (poll_reached(&poll, doubted ? suspect : poll.disagreed ? disputed : undisputed))
            break;
        if (poll.disagreed && poll.reads == 1 && clock_now_ms() - started_ms > timeout_ms)
            return unsettled(probe->arena, timeout_ms);
    }
    return poll.last;
}

/* ARM's replicas can agree by chance on a predecessor. Graph then lacks it, and has the pin. */
static bool graph_sides_with_pin(struct probe *probe, const struct principal *pinned,
                                 const struct principal *rival)
{
    return directory_principal_read(probe, rival->id, rival->type).finding.missing &&
           directory_principal_read(probe, pinned->id, pinned->type).finding.answer == ANSWER_YES;
}

struct sighting principal_refresh(struct probe *probe, const struct principal_key *key,
                                  const struct principal *pinned)
{
    const struct sighting unchanged = {.finding = FINDING_YES, .principal = *pinned};
    int64_t started_ms = clock_now_ms();
    struct poll poll = poll_start(probe, key, pinned);
    for (;;) {
        if (!poll_read(&poll))
            return poll.last;
        if (agree(&poll.last, &unchanged))
            return unchanged;
        bool refused = poll.last.finding.answer != ANSWER_YES && !poll.last.finding.missing;
        if (key->kind == KEY_CALLER || poll_reached(&poll, refused ? undisputed : disputed))
            break;
        if (poll.disagreed && poll.reads == 1 && clock_now_ms() - started_ms > MINUTES(1))
            return unchanged;
    }

    const struct principal *found = &poll.last.principal;
    if (key->kind == KEY_RESOURCE_ID && poll.last.finding.answer == ANSWER_YES &&
        graph_sides_with_pin(probe, pinned, found))
        return unchanged;
    return poll.last;
}
