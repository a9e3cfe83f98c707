/* A direct member of a group or of a directory role. */
#include "base/encoding.h"
#include "client/checks/directory_object.h"
#include "client/checks/places.h"

struct membership {
    struct id_check base;
    const char *collection, *parent, *member;
    const char *list;
};

static struct azure_reply read_membership(struct probe *probe, const struct id_check *check)
{
    const struct membership *self = (const struct membership *)check;
    const char *not_listed = "it is not listed as a member";
    struct azure_reply reply = azure_list(probe, SERVICE_GRAPH, self->list);
    if (reply.finding.missing) {
        /* A filter that matches no member may get the same 404 as a parent that is not there. */
        reply = directory_object_read(probe, self->collection, self->parent);
        reply_explain_missing(&reply, "Graph has no such group or directory role", NULL);
        if (reply.finding.answer == ANSWER_YES)
            reply_set_missing(&reply, not_listed);
    }
    reply_pick(&reply, reply.json, "id", self->member, not_listed);
    reply_explain_missing(&reply, NULL,
                          "If the member was just added, raise timeout. Otherwise check that both "
                          "GUIDs are object IDs, not client IDs.");
    return reply;
}

static struct id_check *membership_in(struct arena *arena, struct membership membership,
                                      const char *collection, const char *list)
{
    struct membership *self = ARENA_NEW(arena, struct membership);
    *self = membership;
    self->collection = collection;
    self->list = list;
    self->base = (struct id_check){
        .check = {.observe = id_observe_record,
                  .name = text_format(arena, "%s/member/%s", self->parent, self->member),
                  .pace = BUDGET_GRAPH},
        .read = read_membership,
    };
    return &self->base;
}

struct id_check *membership_kind(struct arena *arena, const struct id_text *id,
                                 const char **problem)
{
    (void)problem;
    if (id->parts.count != 3 || !text_equal_fold(id->parts.items[1], "member"))
        return NULL;
    struct membership link = {.parent = guid_parse(arena, id->parts.items[0]),
                              .member = guid_parse(arena, id->parts.items[2])};
    if (!link.parent || !link.member)
        return NULL;

    /* Graph's v1.0 leaves service principals out of a group's members. */
    const char *of_group = text_format(arena, "/beta/groups/%s/members?$filter=id%%20eq%%20'%s'",
                                       link.parent, link.member);
    const char *of_role = text_format(arena, "/v1.0/directoryRoles/%s/members", link.parent);
    const struct place places[] = {{membership_in(arena, link, "groups", of_group)},
                                   {membership_in(arena, link, "directoryRoles", of_role)}};
    struct search *search = ARENA_NEW(arena, struct search);
    search_init(arena, search, places, ARRAY_LENGTH(places));
    return &search->base;
}
