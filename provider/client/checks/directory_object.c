#include "client/checks/directory_object.h"

#include "base/encoding.h"
#include "client/url.h"

#include <string.h>

struct collection {
    const char *name;
    const char *graph_type;
    const char *noun;
    bool omits_fields; /* Graph returns only the common ones unless others are selected */
};

static const struct collection collections[] = {
    {"servicePrincipals", "#microsoft.graph.servicePrincipal", "a service principal"},
    {"applications", "#microsoft.graph.application", "an application"},
    {"groups", "#microsoft.graph.group", "a group", true},
    {"users", "#microsoft.graph.user", "a user", true},
    {"directory/administrativeUnits", "#microsoft.graph.administrativeUnit",
     "an administrative unit"},
};

struct directory_object {
    struct id_check base;
    const char *path;
    const char *key, *value;             /* the field that identifies it */
    const struct collection *collection; /* if the user chose it, and so may have chosen wrongly */
    atomic_uint *misses;
};

static struct azure_reply read_object(struct probe *probe, const struct id_check *check)
{
    const struct directory_object *self = (const struct directory_object *)check;
    const char *target = text_format(probe->arena, "/v1.0%s", self->path);
    if (self->collection && self->collection->omits_fields) {
        const char *more = text_join(probe->arena, check->fields, ",");
        target =
            text_format(probe->arena, "%s?$select=id%s", target,
                        *more ? url_escape(probe->arena, text_format(probe->arena, ",%s", more))
                              : ",createdDateTime");
    }
    struct azure_reply reply = azure_get(probe, SERVICE_GRAPH, target);
    reply_require(&reply, text_equal_fold(json_text(reply.json, self->key), self->value));
    reply_explain_missing(&reply, NULL,
                          "If it was just created, raise timeout. Otherwise it was deleted, or the "
                          "provider logs in to another tenant than the one that holds it.");
    return reply;
}

/* Returns advice if the GUID belongs to something else, which it then always will. */
static const char *find_mix_up(struct probe *probe, const struct directory_object *self)
{
    struct azure_reply other = directory_object_read(probe, "directoryObjects", self->value);
    if (other.finding.answer == ANSWER_YES) {
        const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(other.json, "@odata.type"));
        for (const struct collection *it = collections;
             it < collections + ARRAY_LENGTH(collections); it++)
            if (it != self->collection && text_equal_fold(type, it->graph_type))
                return text_format(probe->arena,
                                   "This is the object ID of %s, not of %s. Write /%s/%s, or use "
                                   "the id attribute of the resource that you mean.",
                                   it->noun, self->collection->noun, it->name, self->value);
        return NULL;
    }
    const char *owner =
        text_equal(self->collection->name, "applications") ? "applications" : "servicePrincipals";
    other = directory_client_read(probe, owner, self->value);
    const char *object_id = guid_parse(probe->arena, json_text(other.json, "id"));
    if (other.finding.answer != ANSWER_YES || !object_id || text_equal(object_id, self->value))
        return NULL;
    return text_format(probe->arena, "This is a client ID, not an object ID. Write /%s/%s.", owner,
                       object_id);
}

static struct observation observe_object(struct probe *probe, const struct check *check)
{
    const struct directory_object *self = (const struct directory_object *)check;
    struct azure_reply reply = read_object(probe, &self->base);
    struct finding finding = reply.finding;
    if (!finding.missing || !self->collection)
        return (struct observation){
            .finding = finding,
            .birth_ms = azure_birth_ms(&reply, json_text(reply.json, "createdDateTime"))};

    /* Nearly every miss is only lag, so the extra reads are made ever more rarely. */
    unsigned earlier = atomic_fetch_add(self->misses, 1);
    const char *advice = (earlier & (earlier + 1)) == 0 ? find_mix_up(probe, self) : NULL;
    if (advice)
        finding = (struct finding){.answer = ANSWER_NEVER,
                                   .what = "Graph knows this GUID as something else",
                                   .advice = advice};
    return (struct observation){.finding = finding};
}

static struct directory_object *object_new(struct arena *arena, const char *path, const char *key,
                                           const char *value)
{
    struct directory_object *self = ARENA_NEW(arena, struct directory_object);
    *self = (struct directory_object){
        .base = {.check = {.observe = observe_object, .name = path, .pace = BUDGET_GRAPH},
                 .read = read_object},
        .path = path,
        .key = key,
        .value = value,
        .misses = ARENA_NEW(arena, atomic_uint),
    };
    return self;
}

struct id_check *directory_object_new(struct arena *arena, const char *collection, const char *id)
{
    const char *path = text_format(arena, "/%s/%s", collection, url_escape(arena, id));
    return &object_new(arena, path, "id", id)->base;
}

struct id_check *directory_client_new(struct arena *arena, const char *collection,
                                      const char *client_id)
{
    const char *path =
        text_format(arena, "/%s(appId='%s')", collection, url_escape(arena, client_id));
    return &object_new(arena, path, "appId", client_id)->base;
}

struct azure_reply directory_object_read(struct probe *probe, const char *collection,
                                         const char *id)
{
    return read_object(probe, directory_object_new(probe->arena, collection, id));
}

struct azure_reply directory_client_read(struct probe *probe, const char *collection,
                                         const char *client_id)
{
    return read_object(probe, directory_client_new(probe->arena, collection, client_id));
}

static bool is_opaque_id(const char *text)
{
    const char *alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_=";
    return *text && !text[strspn(text, alphabet)];
}

/* `rest` is what follows the collection's name. */
static struct id_check *read_form(struct arena *arena, const struct collection *collection,
                                  struct text_list rest, const char **problem)
{
    const char *guid = guid_parse(arena, rest.items[0]);
    if (!guid) {
        *problem = text_format(arena, "The object ID of %s, a GUID, must follow \"/%s/\".",
                               collection->noun, collection->name);
        return NULL;
    }
    if (rest.count == 1) {
        struct id_check *check = directory_object_new(arena, collection->name, guid);
        ((struct directory_object *)check)->collection = collection;
        return check;
    }
    if (rest.count == 3 && text_equal(collection->name, "servicePrincipals") &&
        text_equal_fold(rest.items[1], "appRoleAssignedTo") && is_opaque_id(rest.items[2]))
        return directory_object_new(
            arena, text_format(arena, "servicePrincipals/%s/appRoleAssignedTo", guid),
            rest.items[2]);
    *problem = text_format(arena,
                           "This ID only looks like a path: it names a part of %s, which Graph "
                           "does not serve by itself. Use a properties block with id = \"/%s/%s\".",
                           collection->noun, collection->name, guid);
    return NULL;
}

struct id_check *directory_object_kind(struct arena *arena, const struct id_text *id,
                                       const char **problem)
{
    if (id->parts.count == 2 && text_equal_fold(id->parts.items[0], "oauth2PermissionGrants") &&
        is_opaque_id(id->parts.items[1]))
        return directory_object_new(arena, "oauth2PermissionGrants", id->parts.items[1]);

    const char *path = text_join(arena, id->parts, "/");
    for (size_t i = 0; i < ARRAY_LENGTH(collections); i++) {
        const char *prefix = text_format(arena, "%s/", collections[i].name);
        if (text_starts_fold(path, prefix))
            return read_form(arena, &collections[i], text_split(arena, path + strlen(prefix), '/'),
                             problem);
    }
    return NULL;
}
