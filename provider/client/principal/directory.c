/* Service principals, users and groups in Microsoft Graph. */
#include "base/encoding.h"
#include "client/checks/directory_object.h"
#include "client/principal/sources.h"
#include "client/url.h"

static const struct principal_type *type_of(const cJSON *object)
{
    const char *odata_type = cJSON_GetStringValue(cJSON_GetObjectItem(object, "@odata.type"));
    for (size_t i = 0; i < PRINCIPAL_TYPE_COUNT; i++)
        if (text_equal_fold(odata_type, principal_types[i].odata_type))
            return &principal_types[i];
    return NULL;
}

static struct sighting sighting_of(struct probe *probe, struct azure_reply reply,
                                   const struct principal_type *type)
{
    const char *id = guid_parse(probe->arena, json_text(reply.json, "id"));
    reply_require(&reply, id != NULL);
    struct sighting seen = sighting_from(probe, &reply);
    if (seen.finding.answer != ANSWER_YES)
        return seen;

    seen.principal.id = id;
    seen.principal.type = type;
    seen.principal.tenant_id = seen.principal.login_tenant_id;
    seen.principal.display_name = json_text(reply.json, "displayName");
    if (type == &principal_types[SERVICE_PRINCIPAL])
        seen.principal.client_id = guid_parse(probe->arena, json_text(reply.json, "appId"));
    seen.in_directory = true;
    seen.birth_ms = azure_birth_ms(&reply, json_text(reply.json, "createdDateTime"));
    return seen;
}

/* For a caller who may read some types, but not the directory as a whole. */
static struct sighting read_as_each_type(struct probe *probe, const char *id,
                                         struct azure_reply refused)
{
    struct azure_reply outcome = refused;
    for (size_t i = 0; i < PRINCIPAL_TYPE_COUNT; i++) {
        struct azure_reply reply = directory_object_read(probe, principal_types[i].collection, id);
        if (reply.finding.missing)
            outcome = reply;
        else if (!reply_is_forbidden(&reply))
            return sighting_of(probe, reply, &principal_types[i]);
    }
    return sighting_from(probe, &outcome);
}

struct sighting directory_principal_read(struct probe *probe, const char *id,
                                         const struct principal_type *type)
{
    if (type)
        return sighting_of(probe, directory_object_read(probe, type->collection, id), type);

    struct azure_reply reply = directory_object_read(probe, "directoryObjects", id);
    if (reply_is_forbidden(&reply))
        return read_as_each_type(probe, id, reply);
    reply_explain_missing(&reply, NULL,
                          "If it was just created, raise timeout. Otherwise check the tenant, and "
                          "that this is an object ID: a client ID belongs in client_id.");
    type = type_of(reply.json);
    if (reply.finding.answer == ANSWER_YES && !type)
        reply.finding = finding_revise(
            reply.finding, ANSWER_NEVER, "that object is not a service principal, user or group",
            "An application cannot hold a role. Give its client ID in client_id to find its "
            "service principal.");
    return sighting_of(probe, reply, type);
}

/* An OData string literal, encoded for a URL. */
static const char *literal(struct arena *arena, const char *text)
{
    const char *doubled = text_replace(arena, text, '\'', "''");
    return text_format(arena, "'%s'", url_escape(arena, doubled));
}

static struct sighting find_user(struct probe *probe, const char *name)
{
    struct arena *arena = probe->arena;
    /* Graph takes a segment that starts with a dollar sign for a keyword. */
    const char *target = *name == '$'
                             ? text_format(arena, "/v1.0/users(%s)", literal(arena, name))
                             : text_format(arena, "/v1.0/users/%s", url_escape(arena, name));
    struct azure_reply reply = azure_get(probe, SERVICE_GRAPH, target);
    reply_explain_missing(&reply, "Graph has no such user",
                          "A guest's principal name is not their mail address. It looks like "
                          "name_example.org#EXT#@tenant.onmicrosoft.com.");
    return sighting_of(probe, reply, &principal_types[USER_PRINCIPAL]);
}

static struct azure_reply list_named(struct probe *probe, const struct principal_key *key,
                                     const struct principal_type *type)
{
    struct azure_reply reply =
        azure_list(probe, SERVICE_GRAPH,
                   text_format(probe->arena, "/v1.0/%s?$filter=displayName%%20eq%%20%s",
                               type->collection, literal(probe->arena, key->text)));
    if (reply_is_forbidden(&reply) && !key->type)
        reply.finding.advice =
            text_format(probe->arena,
                        "The caller may not list %s, so the name cannot be shown to be unique. Set "
                        "principal_type to search one type, or grant Directory.Read.All.",
                        type->collection);
    /* A list always exists, so its 404 says nothing about the name. */
    if (reply.finding.missing)
        reply.finding = finding_revise(reply.finding, ANSWER_NONE, "Graph gave no list", NULL);
    return reply;
}

static struct sighting find_named(struct probe *probe, const struct principal_key *key,
                                  const char *pinned_id)
{
    struct arena *arena = probe->arena;
    struct text_list candidates = {0};
    struct sighting match = {0};
    struct azure_reply reply = {0};
    for (size_t i = 0; i < PRINCIPAL_TYPE_COUNT; i++) {
        const struct principal_type *type = &principal_types[i];
        if (key->type && key->type != type)
            continue;
        reply = list_named(probe, key, type);
        if (reply.finding.answer != ANSWER_YES)
            return sighting_from(probe, &reply);
        struct azure_reply item = reply;
        cJSON_ArrayForEach(item.json, reply.json) {
            const char *previous_id = match.principal.id;
            match = sighting_of(probe, item, type);
            if (match.finding.answer != ANSWER_YES || text_equal(match.principal.id, pinned_id))
                return match;
            /* Pages from different replicas can repeat an item. */
            if (!text_equal(match.principal.id, previous_id))
                text_list_add(arena, &candidates,
                              text_format(arena, "%s %s", type->name, match.principal.id));
        }
    }
    if (candidates.count == 0 || pinned_id) {
        reply_set_missing(&reply, "no principal has that display name");
        reply.finding.advice = "If it was just created, raise timeout. Otherwise check the name, "
                               "principal_type and the provider's tenant.";
        return sighting_from(probe, &reply);
    }
    if (candidates.count > 1)
        sighting_set_ambiguous(arena, &match, candidates,
                               "Narrow the search with principal_type, or use principal_id.");
    return match;
}

static struct sighting find_client(struct probe *probe, const char *client_id)
{
    const struct principal_type *type = &principal_types[SERVICE_PRINCIPAL];
    struct azure_reply reply = directory_client_read(probe, type->collection, client_id);
    reply_explain_missing(&reply, "no service principal has that client ID",
                          "If it was just created, raise timeout. Otherwise check that the "
                          "application has a service principal in this tenant, and that this is "
                          "not an object ID.");
    return sighting_of(probe, reply, type);
}

struct sighting directory_principal_find(struct probe *probe, const struct principal_key *key)
{
    switch (key->kind) {
    case KEY_CLIENT_ID:
        return find_client(probe, key->text);
    case KEY_USER_PRINCIPAL_NAME:
        return find_user(probe, key->text);
    case KEY_DISPLAY_NAME:
        return find_named(probe, key, NULL);
    default:
        return directory_principal_read(probe, key->text, key->type);
    }
}

struct sighting directory_principal_recheck(struct probe *probe, const struct principal_key *key,
                                            const struct principal *pinned)
{
    if (key->kind == KEY_USER_PRINCIPAL_NAME)
        return find_user(probe, key->text);
    struct sighting seen = directory_principal_read(probe, pinned->id, pinned->type);
    if (key->kind != KEY_DISPLAY_NAME || seen.finding.answer != ANSWER_YES)
        return seen;
    /* Only Graph can say whether names in other alphabets differ by more than case. */
    if (!text_equal_fold(seen.principal.display_name, key->text))
        seen = find_named(probe, key, pinned->id);
    seen.principal.display_name = pinned->display_name;
    return seen;
}
