#include "client/checks/access.h"

/* A network that drops packets gives no refusal, only silence. A connection that was made and then
 * cut is no sign of a firewall, and stays evidence of nothing. */
enum { SILENCES_UNTIL_UNREACHABLE = 4 };

struct history {
    atomic_bool refused, reached;
    atomic_int silences;
};

struct access_check {
    struct check check;
    struct access access;
    struct history *history;
};

const char *access_warning(struct arena *arena, const char *cause)
{
    return text_format(
        arena,
        "The caller's access could not be tried, because %s. The wait holds for a margin instead.",
        cause);
}

static bool is_unreachable(struct history *history, const struct azure_reply *reply)
{
    if (reply->http.status != 0 || reply->http.failure == HTTP_BROKEN)
        atomic_store(&history->reached, true);
    return reply->http.failure == HTTP_UNREACHABLE && !atomic_load(&history->reached) &&
           atomic_fetch_add(&history->silences, 1) + 1 >= SILENCES_UNTIL_UNREACHABLE;
}

static struct observation observe_access(struct probe *probe, const struct check *check)
{
    const struct access_check *self = (const struct access_check *)check;
    const struct access *access = &self->access;
    struct azure_reply reply = access->read->read(probe, access->read);
    struct observation seen = {.finding = reply.finding,
                               .subject = "tried",
                               .margin = access->margin,
                               .birth_ms = access->birth_ms};

    enum obstacle obstacle = data_obstacle(&reply);
    if (is_unreachable(self->history, &reply) || reply.finding.answer == ANSWER_NEVER ||
        reply.finding.missing || (obstacle != OBSTACLE_NONE && obstacle != access->lifts)) {
        const char *cause = text_format(probe->arena, "for %s, %s", access->read->check.name,
                                        finding_describe(probe->arena, reply.finding));
        seen.warning = access_warning(probe->arena, cause);
        seen.finding = FINDING_YES;
        seen.subject = "blocked";
    } else if (reply.finding.answer == ANSWER_NOT_YET && obstacle == access->lifts) {
        atomic_store(&self->history->refused, true);
    } else if (access->proof == PROOF_AT_ONCE ||
               (access->proof == PROOF_AFTER_REFUSAL && atomic_load(&self->history->refused))) {
        seen.margin = MARGIN_NONE;
    }
    return seen;
}

const struct check *access_check_new(struct arena *arena, const char *name,
                                     const struct access *access)
{
    struct access_check *self = ARENA_NEW(arena, struct access_check);
    *self = (struct access_check){
        .check = {.observe = observe_access, .name = name, .pace = access->read->check.pace},
        .access = *access,
        .history = ARENA_NEW(arena, struct history),
    };
    return &self->check;
}
