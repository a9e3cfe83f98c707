/* A GUID by itself: a directory object's ID, a service principal's client ID, or the name of a role
 * definition in the provider's subscription. */
#include "base/encoding.h"
#include "client/checks/directory_object.h"
#include "client/checks/places.h"
#include "client/checks/role_definition.h"
#include "client/settings.h"

struct bare_guid {
    struct id_check base;
    const char *guid;
};

/* Made for each sample, because only a probe knows the subscription. */
static const struct id_check *search_new(struct probe *probe, const struct id_check *check)
{
    struct arena *arena = probe->arena;
    const char *guid = ((const struct bare_guid *)check)->guid;
    const char *subscription =
        guid_parse(arena, setting_text(arena, probe->client, "subscription_id"));
    struct arm_id scope;
    bool has_scope =
        subscription &&
        !arm_id_parse(arena, text_format(arena, "/subscriptions/%s", subscription), &scope);

    const struct place places[] = {
        {directory_object_new(arena, "directoryObjects", guid)},
        {directory_object_new(arena, "servicePrincipals", guid), .stands_in = true},
        {directory_object_new(arena, "applications", guid), .stands_in = true},
        {directory_object_new(arena, "groups", guid), .stands_in = true},
        {directory_object_new(arena, "users", guid), .stands_in = true},
        {directory_client_new(arena, "servicePrincipals", guid)},
        {has_scope ? role_definition_new(arena, &scope, guid) : NULL},
    };
    struct search *search = ARENA_NEW(arena, struct search);
    search_init(arena, search, places, ARRAY_LENGTH(places) - !has_scope);
    search->what = "no directory object, service principal or role definition has this GUID";
    search->advice = has_scope ? "If it was just created, raise timeout. Otherwise check the GUID, "
                                 "and that the provider logs in to the tenant that holds it."
                               : "If it was just created, raise timeout. Otherwise check the GUID "
                                 "and the provider's tenant. A role definition is looked for only "
                                 "when subscription_id is set.";
    return &search->base;
}

static struct observation observe_guid(struct probe *probe, const struct check *check)
{
    const struct bare_guid *self = (const struct bare_guid *)check;
    struct observation seen = search_observe(probe, &search_new(probe, &self->base)->check);
    if (seen.finding.missing &&
        directory_client_read(probe, "applications", self->guid).finding.answer == ANSWER_YES)
        seen.finding.advice = "This is the client ID of an application that has no service "
                              "principal. Create one with azuread_service_principal, or wait for "
                              "the application's own id.";
    return seen;
}

static struct azure_reply read_guid(struct probe *probe, const struct id_check *check)
{
    const struct id_check *search = search_new(probe, check);
    return search->read(probe, search);
}

static struct azure_reply read_guid_trace(struct probe *probe, const struct id_check *check)
{
    const struct id_check *search = search_new(probe, check);
    return search->read_trace(probe, search);
}

struct id_check *bare_guid_kind(struct arena *arena, const struct id_text *id, const char **problem)
{
    (void)problem;
    const char *guid = id->parts.count == 1 ? guid_parse(arena, id->parts.items[0]) : NULL;
    if (!guid)
        return NULL;
    struct bare_guid *self = ARENA_NEW(arena, struct bare_guid);
    self->guid = guid;
    self->base = (struct id_check){
        .check = {.observe = observe_guid, .name = guid, .pace = BUDGET_GRAPH, .once = true},
        .read = read_guid,
        .read_trace = read_guid_trace,
    };
    return &self->base;
}
