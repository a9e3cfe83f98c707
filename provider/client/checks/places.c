#include "client/checks/places.h"

#include <string.h>

struct outcome {
    struct azure_reply reply;
    const struct id_check *found;
    /* It is missing wherever the caller may look, and this is why it may not look everywhere. */
    const char *refusal;
};

/* A list that lacks the item shows that its parent is here, and so nowhere else. */
static bool settles(const struct azure_reply *reply)
{
    return reply->finding.answer == ANSWER_YES ||
           (reply->finding.missing && reply->http.status == 200);
}

static struct outcome search_places(struct probe *probe, const struct search *self)
{
    struct azure_reply missing = {0}, refused = {0};
    bool first_refused = false, partial = false;
    for (size_t i = 0; i < self->count; i++) {
        const struct id_check *place = self->places[i].check;
        if (self->places[i].stands_in && !first_refused)
            continue;
        struct azure_reply reply = place->read(probe, place);
        if (settles(&reply))
            return (struct outcome){reply, reply.finding.missing ? NULL : place};
        if (reply.finding.missing) {
            if (!missing.finding.missing)
                missing = reply;
        } else if (reply.finding.answer == ANSWER_NONE || reply.http.status == 0) {
            return (struct outcome){reply};
        } else {
            /* A refusal that time may lift keeps the search alive. */
            if (refused.http.status == 0 || reply.finding.answer == ANSWER_NOT_YET)
                refused = reply;
            first_refused = first_refused || i == 0;
            partial = partial || i > 0 || !self->places[1].stands_in;
        }
    }
    if (!missing.finding.missing)
        return (struct outcome){refused};
    if (self->what)
        reply_explain_missing(&missing, self->what, self->advice);
    return (struct outcome){missing, NULL,
                            partial ? finding_describe(probe->arena, refused.finding) : NULL};
}

struct observation search_observe(struct probe *probe, const struct check *check)
{
    struct outcome outcome = search_places(probe, (const struct search *)check);
    struct finding finding = outcome.reply.finding;
    if (outcome.refusal)
        finding.advice =
            text_format(probe->arena, "%s Not every place where it could be was read: %s.",
                        finding.advice ? finding.advice : "Check the ID.", outcome.refusal);
    probe->sticky = false; /* the evidence will come from the place that was found */
    return (struct observation){.finding = finding,
                                .then = outcome.found ? &outcome.found->check : NULL};
}

static struct azure_reply read_anywhere(struct probe *probe, const struct id_check *check)
{
    return search_places(probe, (const struct search *)check).reply;
}

static struct azure_reply read_everywhere(struct probe *probe, const struct id_check *check)
{
    struct outcome outcome = search_places(probe, (const struct search *)check);
    if (outcome.refusal)
        outcome.reply.finding = finding_revise(
            outcome.reply.finding, ANSWER_NEVER,
            "the caller may not read every place where it could be, so its absence cannot be shown",
            "Give an ID whose form names the kind of object, such as /servicePrincipals/GUID, or "
            "give the caller Directory.Read.All and Reader on the subscription.");
    return outcome.reply;
}

void search_init(struct arena *arena, struct search *search, const struct place *places,
                 size_t count)
{
    search->places =
        memcpy(ARENA_ARRAY(arena, struct place, count), places, count * sizeof *places);
    search->count = count;
    search->base = (struct id_check){
        .check = {.observe = search_observe,
                  .name = places[0].check->check.name,
                  .pace = BUDGET_GRAPH,
                  .once = true},
        .read = read_anywhere,
        .read_trace = read_everywhere,
    };
}
