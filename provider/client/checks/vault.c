/* Only lists are read, and they hold no values. */
#include "client/checks/vault.h"

#include "client/checks/data_plane.h"
#include "client/url.h"

#include <string.h>

#define API_VERSION "api-version=7.4"

static const struct collection {
    const char *name, *id_field, *role;
} collections[] = {
    {"secrets", "id", "Key Vault Secrets User"},
    {"keys", "kid", "Key Vault Crypto User"},
    {"certificates", "id", "Key Vault Certificate User"},
};

struct vault {
    struct data_check data;
    const struct collection *collection;
};

static struct azure_reply list_one(struct probe *probe, const struct vault *self,
                                   const struct collection *collection)
{
    struct azure_reply reply =
        azure_get(probe, SERVICE_VAULT,
                  text_format(probe->arena, "%s/%s?maxresults=1&" API_VERSION,
                              self->data.url.origin, collection->name));
    data_judge(probe->arena, &reply, SERVICE_VAULT, collection->role);
    reply_require(&reply, is_object_list(json_at(reply.json, "value")));
    return reply;
}

static struct azure_reply read_collection(struct probe *probe, const struct id_check *check)
{
    const struct vault *self = (const struct vault *)check;
    return list_one(probe, self, self->collection);
}

/* The URL does not say what the caller is after. It is nearly always secrets, so a caller who can
 * list only something else may still be waiting for that right. */
static struct observation observe_vault(struct probe *probe, const struct check *check)
{
    const struct vault *self = (const struct vault *)check;
    struct azure_reply secrets = list_one(probe, self, &collections[0]);
    enum obstacle obstacle = data_obstacle(&secrets);
    if (obstacle != OBSTACLE_ROLE && obstacle != OBSTACLE_ACCESS_POLICY)
        return (struct observation){.finding = secrets.finding, .subject = collections[0].name};

    for (size_t i = 1; i < ARRAY_LENGTH(collections); i++) {
        struct finding other = list_one(probe, self, &collections[i]).finding;
        if (other.answer == ANSWER_YES)
            return (struct observation){
                .finding = other,
                .subject = collections[i].name,
                .margin = MARGIN_ROLE_VAULT,
                .warning = text_format(probe->arena,
                                       "The caller can list the vault's %s but not its secrets. If "
                                       "that is all it needs, add /%s to the URL.",
                                       collections[i].name, collections[i].name),
            };
    }
    return (struct observation){.finding = secrets.finding};
}

static struct azure_reply read_versions(struct probe *probe, const struct id_check *check)
{
    const struct vault *self = (const struct vault *)check;
    const struct data_url *url = &self->data.url;
    const char *target =
        text_format(probe->arena, "%s/%s/%s/versions?" API_VERSION, url->origin,
                    self->collection->name, url_escape(probe->arena, url->parts.items[1]));
    struct azure_reply reply = azure_list(probe, SERVICE_VAULT, target);
    data_judge(probe->arena, &reply, SERVICE_VAULT, self->collection->role);
    if (reply.finding.answer != ANSWER_YES)
        return reply;

    const cJSON *item;
    cJSON_ArrayForEach(item, reply.json) {
        const char *id = json_text(item, self->collection->id_field);
        const char *version = id ? strrchr(id, '/') : NULL;
        reply_require(&reply, version != NULL);
        if (!version || url->parts.count == 2 || text_equal_fold(version + 1, url->parts.items[2]))
            return reply;
    }
    reply_set_missing(&reply, "the vault does not list it");
    reply.finding.advice = "If it was just created, raise timeout. Otherwise check its name and "
                           "its version.";
    return reply;
}

static struct azure_reply get_no_secret(struct probe *probe, const struct id_check *check)
{
    const struct vault *self = (const struct vault *)check;
    struct azure_reply reply =
        azure_get(probe, SERVICE_VAULT,
                  text_format(probe->arena, "%s/secrets/%s?" API_VERSION, self->data.url.origin,
                              self->data.unused_name));
    data_judge(probe->arena, &reply, SERVICE_VAULT, collections[0].role);
    reply_require(&reply, false);
    if (reply.finding.missing)
        reply.finding = FINDING_YES;
    return reply;
}

struct id_check *vault_secret_access_new(struct arena *arena, const char *url)
{
    const char *problem = NULL;
    struct id_check *check = vault_kind(arena, &(struct id_text){.text = url}, &problem);
    if (check)
        check->read = get_no_secret;
    return check;
}

struct id_check *vault_kind(struct arena *arena, const struct id_text *id, const char **problem)
{
    struct data_url url;
    if (!data_url_parse(arena, id, "vault", &url, problem))
        return NULL;
    struct vault *self = ARENA_NEW(arena, struct vault);
    self->data = data_check_at(arena, &url, ARM_TYPE_VAULT,
                               url.parts.count > 1 ? read_versions : read_collection);
    if (url.parts.count == 0) {
        self->collection = &collections[0];
        self->data.base.check.observe = observe_vault;
        return &self->data.base;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(collections); i++)
        if (text_equal_fold(url.parts.items[0], collections[i].name))
            self->collection = &collections[i];
    if (self->collection && url.parts.count <= 3)
        return &self->data.base;
    *problem = "A vault's URL may go on with /secrets, /keys or /certificates, then a name, then a "
               "version.";
    return NULL;
}
