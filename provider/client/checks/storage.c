/* Blobs, Data Lake, queues and tables. Each read needs a data role: listing an account's
 * containers would not do, because Reader and Contributor allow that. */
#include "client/checks/data_plane.h"
#include "client/url.h"

#include <string.h>

static const struct plane {
    const char *label;
    const char *role;
    const char *list;       /* follows the name of a container, a queue or a table */
    const char *xml_root;   /* of that list, or else... */
    const char *json_field; /* ...the array in it */
    bool has_files;
} planes[] = {
    {"blob", "Storage Blob Data Reader", "?restype=container&comp=list&maxresults=1",
     .xml_root = "<EnumerationResults", .has_files = true},
    {"dfs", "Storage Blob Data Reader", "?resource=filesystem&recursive=false&maxResults=1",
     .json_field = "paths", .has_files = true},
    /* Without peekonly, this request would dequeue a message. */
    {"queue", "Storage Queue Data Reader", "/messages?peekonly=true",
     .xml_root = "<QueueMessagesList"},
    {"table", "Storage Table Data Reader", "()?$top=1&$select=PartitionKey", .json_field = "value"},
};

struct storage {
    struct data_check data;
    const struct plane *plane;
    const char *container;
};

static struct azure_reply ask(struct probe *probe, const struct storage *self, const char *method,
                              const char *target)
{
    struct azure_request request = {
        .service = SERVICE_STORAGE, .method = method, .target = target, .raw = true};
    text_list_add(probe->arena, &request.headers, "x-ms-version: 2020-12-06");
    if (text_equal(self->plane->label, "table"))
        text_list_add(probe->arena, &request.headers, "Accept: application/json;odata=nometadata");
    struct azure_reply reply = azure_send(probe, &request);
    data_judge(probe->arena, &reply, SERVICE_STORAGE, self->plane->role);
    return reply;
}

static struct azure_reply list(struct probe *probe, const struct storage *self, const char *name)
{
    const struct plane *plane = self->plane;
    struct azure_reply reply = ask(probe, self, "GET",
                                   text_format(probe->arena, "%s/%s%s", self->data.url.origin,
                                               url_escape(probe->arena, name), plane->list));
    const cJSON *items = plane->json_field ? json_at(reply.json, plane->json_field) : NULL;
    reply_require(&reply, plane->xml_root ? strstr(reply.http.body, plane->xml_root) != NULL
                                          : is_object_list(items));
    return reply;
}

static struct azure_reply read_container(struct probe *probe, const struct id_check *check)
{
    const struct storage *self = (const struct storage *)check;
    return list(probe, self, self->container);
}

static struct azure_reply read_file(struct probe *probe, const struct id_check *check)
{
    const struct storage *self = (const struct storage *)check;
    struct azure_reply reply = ask(probe, self, "HEAD", self->data.url.text);
    reply_require(&reply,
                  http_header(&reply.http, "ETag") && http_header(&reply.http, "x-ms-request-id"));
    return reply;
}

/* Being told that a container does not exist shows the right to read it. */
static struct azure_reply read_account(struct probe *probe, const struct id_check *check)
{
    const struct storage *self = (const struct storage *)check;
    struct azure_reply reply = list(probe, self, self->data.unused_name);
    reply_require(&reply, false);
    if (reply.finding.missing)
        reply.finding = FINDING_YES;
    else if (data_obstacle(&reply) == OBSTACLE_ROLE)
        reply.finding.advice = text_format(
            probe->arena, "%s For a role on one container, queue or table, give the URL of that.",
            reply.finding.advice);
    return reply;
}

/* Azure does not document that access is checked before existence. */
static struct observation observe_account(struct probe *probe, const struct check *check)
{
    struct observation seen = id_observe_record(probe, check);
    seen.margin = MARGIN_ROLE_OTHER;
    seen.margin_unless_missed = true;
    return seen;
}

/* azurerm prints a table as Tables('NAME'). */
static const char *table_name(struct arena *arena, const char *part)
{
    struct text_list quoted = text_split(arena, part, '\'');
    if (quoted.count == 3 && text_equal_fold(quoted.items[0], "Tables("))
        part = quoted.items[1];
    return *part && !strpbrk(part, "()'") ? part : NULL;
}

static struct id_check *storage_new(struct arena *arena, const struct plane *plane,
                                    const struct data_url *url, const char **problem)
{
    size_t depth = url->parts.count;
    struct storage *self = ARENA_NEW(arena, struct storage);
    self->plane = plane;
    self->data = data_check_at(arena, url, "Microsoft.Storage/storageAccounts",
                               depth == 0   ? read_account
                               : depth == 1 ? read_container
                                            : read_file);
    if (depth == 0) {
        self->data.base.check.observe = observe_account;
        return &self->data.base;
    }
    self->container = url->parts.items[0];
    if (text_equal(plane->label, "table"))
        self->container = table_name(arena, self->container);
    if (self->container && (depth == 1 || plane->has_files))
        return &self->data.base;
    *problem =
        text_format(arena, "Give the URL of the %s itself, not of something in it.", plane->label);
    return NULL;
}

struct id_check *storage_kind(struct arena *arena, const struct id_text *id, const char **problem)
{
    struct data_url url;
    for (size_t i = 0; i < ARRAY_LENGTH(planes) && !*problem; i++)
        if (data_url_parse(arena, id, planes[i].label, &url, problem))
            return storage_new(arena, &planes[i], &url, problem);
    return NULL;
}
