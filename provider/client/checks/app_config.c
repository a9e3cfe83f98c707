/* An App Configuration store, or one of its keys. Only names are asked for, never values. */
#include "client/checks/data_plane.h"
#include "client/url.h"

#include <string.h>

struct app_config {
    struct data_check data;
    const char *key, *label; /* no key for the store itself */
};

/* A filter gives these characters a meaning of their own. */
static const char *filter_for(struct arena *arena, const char *text)
{
    text = text_replace(arena, text, '\\', "\\\\");
    text = text_replace(arena, text, '*', "\\*");
    return url_escape(arena, text_replace(arena, text, ',', "\\,"));
}

static struct azure_reply read_keys(struct probe *probe, const struct id_check *check)
{
    const struct app_config *self = (const struct app_config *)check;
    struct arena *arena = probe->arena;
    struct azure_reply reply =
        azure_get(probe, SERVICE_APP_CONFIG,
                  text_format(arena, "%s/kv?key=%s&label=%s&$select=key&api-version=1.0",
                              self->data.url.origin,
                              filter_for(arena, self->key ? self->key : self->data.unused_name),
                              text_is_empty(self->label) ? "%00" : filter_for(arena, self->label)));
    data_judge(arena, &reply, SERVICE_APP_CONFIG, "App Configuration Data Reader");
    const cJSON *items = json_at(reply.json, "items");
    reply_require(&reply, is_object_list(items));
    if (self->key)
        reply_pick(&reply, items, "key", self->key, "the store has no such key with that label");
    reply_explain_missing(&reply, NULL,
                          "If it was just set, raise timeout. Otherwise check the key and its "
                          "label, whose letter case matters.");
    return reply;
}

/* azurerm prints a key as /kv/KEY?label=LABEL, where no label is an empty one or %00. */
static bool read_key(struct arena *arena, struct app_config *self)
{
    const struct data_url *url = &self->data.url;
    if (url->parts.count < 2 || !text_equal_fold(url->parts.items[0], "kv"))
        return false;
    struct text_list rest = {url->parts.items + 1, url->parts.count - 1};
    self->key = text_join(arena, rest, "/");
    if (!url->query || text_equal(url->query, "label=%00"))
        return true;
    if (!text_starts_fold(url->query, "label=") || strchr(url->query, '&'))
        return false;
    const char *spaced = text_replace(arena, url->query + strlen("label="), '+', " ");
    self->label = url_unescape(arena, spaced);
    return self->label != NULL;
}

struct id_check *app_config_kind(struct arena *arena, const struct id_text *id,
                                 const char **problem)
{
    struct data_url url;
    if (!data_url_parse(arena, id, "azconfig", &url, problem))
        return NULL;
    struct app_config *self = ARENA_NEW(arena, struct app_config);
    self->data =
        data_check_at(arena, &url, "Microsoft.AppConfiguration/configurationStores", read_keys);
    if ((url.parts.count == 0 && !url.query) || read_key(arena, self))
        return &self->data.base;
    *problem =
        "An App Configuration URL is a store's endpoint, or goes on with /kv/KEY?label=LABEL.";
    return NULL;
}
