/* A user-assigned identity: Resource Manager has it, and Graph has its principal. */
#include "base/duration.h"
#include "base/encoding.h"
#include "client/checks/arm_resource.h"
#include "client/checks/directory_object.h"

/* By then, the check of the identity itself may have passed on stale replicas alone. */
#define DOUBT_PRINCIPAL_AFTER_MS SECONDS(25)

struct principal {
    struct check check;
    const struct id_check *identity;
    const char *id;
    int64_t birth_ms, named_ms;
};

static const char *principal_of(struct arena *arena, const struct azure_reply *identity)
{
    return guid_parse(arena, json_text(identity->json, "properties.principalId"));
}

static struct azure_reply read_principal(struct probe *probe, const struct principal *self)
{
    struct azure_reply reply = directory_object_read(probe, "servicePrincipals", self->id);
    if (reply.finding.missing && clock_now_ms() - self->named_ms > DOUBT_PRINCIPAL_AFTER_MS) {
        struct azure_reply identity = arm_resource_read(probe, self->identity);
        const char *current = principal_of(probe->arena, &identity);
        if (current && !text_equal(current, self->id))
            reply = directory_object_read(probe, "servicePrincipals", current);
    }
    reply_explain_missing(&reply, "Graph does not have the identity's principal",
                          "If the identity was just created, raise timeout. Otherwise the provider "
                          "logs in to another tenant than the subscription's.");
    return reply;
}

static struct observation observe_principal(struct probe *probe, const struct check *check)
{
    const struct principal *self = (const struct principal *)check;
    struct azure_reply reply = read_principal(probe, self);
    return (struct observation){.finding = reply.finding,
                                .subject = guid_parse(probe->arena, json_text(reply.json, "id")),
                                .birth_ms = self->birth_ms};
}

/* Many callers have no right in Graph. They are not made to ask again and again. */
static struct observation try_graph(struct probe *probe, const struct check *check)
{
    const struct principal *self = (const struct principal *)check;
    struct azure_reply reply = read_principal(probe, self);
    if (reply_is_forbidden(&reply))
        return (struct observation){
            .finding = FINDING_YES, .margin = MARGIN_IDENTITY, .birth_ms = self->birth_ms};

    struct principal *steady = ARENA_NEW(probe->arena, struct principal);
    *steady = *self;
    steady->id = guid_parse(probe->arena, json_text(reply.json, "id"));
    steady->check.observe = observe_principal;
    steady->check.once = false;
    return (struct observation){
        .finding = reply.finding, .then = &steady->check, .birth_ms = self->birth_ms};
}

static struct observation observe_identity(struct probe *probe, const struct check *check)
{
    struct azure_reply reply = arm_resource_read(probe, (const struct id_check *)check);
    const char *principal_id = principal_of(probe->arena, &reply);
    reply_require(&reply, principal_id != NULL);

    struct principal *principal = ARENA_NEW(probe->arena, struct principal);
    *principal = (struct principal){
        .check = {.observe = try_graph, .name = check->name, .pace = BUDGET_GRAPH, .once = true},
        .identity = (const struct id_check *)check,
        .id = principal_id,
        .named_ms = clock_now_ms(),
        .birth_ms = azure_birth_ms(&reply, json_text(reply.json, "systemData.createdAt")),
    };
    /* A recreated identity keeps its ID, and a stale replica still names the old principal. */
    return (struct observation){
        .finding = reply.finding, .subject = principal_id, .then = &principal->check};
}

struct id_check *identity_kind(struct arena *arena, const struct id_text *id, const char **problem)
{
    (void)problem;
    if (!id->arm || !arm_id_is(id->arm, ARM_TYPE_IDENTITY))
        return NULL;
    struct arm_resource *self = ARENA_NEW(arena, struct arm_resource);
    *self = arm_resource_at(id->arm);
    self->base.check.observe = observe_identity;
    return &self->base;
}
