#include "client/azure.h"

#include "base/duration.h"
#include "base/limits.h"
#include "client/azure_judge.h"
#include "client/url.h"

#define MOST_BUDGETS 3

static const char *base_url(const struct cloud *cloud, enum service service)
{
    if (service == SERVICE_GRAPH)
        return cloud->graph;
    return service == SERVICE_ARM ? cloud->arm : NULL;
}

const char *azure_host_suffix(const struct cloud *cloud, enum service service)
{
    switch (service) {
    case SERVICE_VAULT:
        return cloud->vault_suffix;
    case SERVICE_STORAGE:
        return cloud->storage_suffix;
    case SERVICE_APP_CONFIG:
        return cloud->app_config_suffix;
    case SERVICE_REGISTRY:
        return cloud->registry_suffix;
    default:
        return NULL;
    }
}

const char *azure_token_resource(struct arena *arena, const struct cloud *cloud,
                                 enum service service)
{
    switch (service) {
    case SERVICE_VAULT:
        return cloud->vault_suffix ? text_format(arena, "https://%s", cloud->vault_suffix) : NULL;
    case SERVICE_STORAGE:
        return "https://storage.azure.com";
    case SERVICE_APP_CONFIG:
        return cloud->app_config_resource;
    case SERVICE_REGISTRY:
        return "https://containerregistry.azure.net";
    default:
        return base_url(cloud, service);
    }
}

static bool belongs_to(struct arena *arena, const struct cloud *cloud, enum service service,
                       const struct url *url)
{
    if (!text_equal(url->scheme, "https") || url->has_user_info)
        return false;
    const char *suffix = azure_host_suffix(cloud, service);
    if (suffix)
        return text_ends_fold(url->origin, text_format(arena, ".%s", suffix));
    struct url base;
    return url_parse(arena, base_url(cloud, service), &base) &&
           text_equal(base.origin, url->origin);
}

static size_t arm_budgets(struct arena *arena, const char *path, struct budget *budgets)
{
    /* "", "subscriptions", ID, "resourceGroups", name, "providers", namespace, type, name, ... */
    struct text_list parts = text_split(arena, path, '/');
    bool in_subscription = parts.count > 2 && text_equal_fold(parts.items[1], "subscriptions");
    const char *subscription = in_subscription ? parts.items[2] : "tenant";
    bool is_identity = parts.count > 8 &&
                       text_equal_fold(parts.items[7], "userAssignedIdentities") &&
                       (parts.count == 9 || !text_equal_fold(parts.items[9], "providers"));
    size_t count = 0;
    if (is_identity) {
        parts.count = 9;
        budgets[count++] = (struct budget){BUDGET_IDENTITY, text_join(arena, parts, "/")};
        budgets[count++] = (struct budget){BUDGET_IDENTITIES, subscription};
    }
    budgets[count++] = (struct budget){BUDGET_ARM, subscription};
    return count;
}

static size_t choose_budgets(struct arena *arena, enum service service, const struct url *url,
                             struct budget budgets[MOST_BUDGETS])
{
    if (service == SERVICE_ARM)
        return arm_budgets(arena, url->path, budgets);
    budgets[0] = service == SERVICE_GRAPH ? (struct budget){BUDGET_GRAPH, NULL}
                                          : (struct budget){BUDGET_HOST, url->host};
    return 1;
}

static struct finding foreign_host(struct arena *arena, const struct cloud *cloud,
                                   enum service service, const char *origin)
{
    return (struct finding){
        .answer = ANSWER_NEVER,
        .what = text_format(arena,
                            "%s is not a host of %s in the configured cloud (%s), so no "
                            "token is sent there",
                            origin ? text_printable(arena, origin, 256) : "a malformed URL",
                            service_name(service), cloud->name),
        .advice = "Check the host name, and the provider's environment or metadata_host."};
}

static struct text_list request_headers(struct arena *arena, const struct azure_request *request,
                                        const char *token)
{
    struct text_list headers = {0};
    for (size_t i = 0; i < request->headers.count; i++)
        text_list_add(arena, &headers, request->headers.items[i]);
    if (token)
        text_list_add(arena, &headers, text_format(arena, "Authorization: Bearer %s", token));
    return headers;
}

struct azure_reply azure_send(struct probe *probe, const struct azure_request *request)
{
    struct arena *arena = probe->arena;
    const struct cloud *cloud = NULL;
    struct azure_reply reply = {.finding = cloud_get(probe, &cloud), .http.body = ""};
    if (reply.finding.answer != ANSWER_YES)
        return reply;

    const char *base = base_url(cloud, request->service);
    const char *target = base && request->target[0] == '/'
                             ? text_format(arena, "%s%s", base, request->target)
                             : request->target;
    struct url url;
    if (!url_parse(arena, target, &url) || !belongs_to(arena, cloud, request->service, &url)) {
        reply.finding = foreign_host(arena, cloud, request->service, url.origin);
        return reply;
    }

    const char *resource = azure_token_resource(arena, cloud, request->service);
    if (!request->anonymous)
        reply.finding = token_get(probe, resource, &reply.token);
    if (reply.finding.answer != ANSWER_YES)
        return reply;

    struct budget budgets[MOST_BUDGETS];
    size_t budget_count = choose_budgets(arena, request->service, &url, budgets);
    struct http_request http = {.method = request->method,
                                .url = target,
                                .headers = request_headers(arena, request, reply.token.text),
                                .body = request->body};
    reply.http = probe_send(probe, &http, budgets, budget_count);
    azure_judge(probe, request, &reply);

    probe->sticky |= request->service == SERVICE_GRAPH && reply.token.delegated;
    if (reply.token.text && (reply.http.status == 401 || reply.http.status == 403))
        token_refused(probe, resource, &reply.token);
    return reply;
}

struct azure_reply azure_get(struct probe *probe, enum service service, const char *target)
{
    return azure_send(probe, &(struct azure_request){.service = service, .target = target});
}

static struct azure_reply broken_list(struct arena *arena, struct azure_reply reply,
                                      enum service service, const char *trouble)
{
    reply.finding = finding_revise(
        reply.finding, ANSWER_NONE,
        text_format(arena, "%s sent a list that %s", service_name(service), trouble), NULL);
    return reply;
}

static struct azure_reply overlong_list(struct arena *arena, struct azure_reply reply,
                                        enum service service)
{
    reply = broken_list(arena, reply, service,
                        text_format(arena, "is over the limit of %d pages, %d MiB or %d values",
                                    LIMIT_PAGES, (int)(LIMIT_LIST_BYTES >> 20), LIMIT_LIST_VALUES));
    reply.finding.over_limit = true;
    return reply;
}

static bool was_visited(struct text_list visited, const char *link)
{
    for (size_t i = 0; i < visited.count; i++)
        if (text_equal(visited.items[i], link))
            return true;
    return false;
}

struct azure_reply azure_list(struct probe *probe, enum service service, const char *target)
{
    struct arena *arena = probe->arena;
    cJSON *items = json_own(arena, cJSON_CreateArray());
    struct text_list visited = {0};
    for (size_t bytes = 0, values = 0;;) {
        struct azure_reply reply = azure_get(probe, service, target);
        if (reply.finding.missing && visited.count > 0)
            return broken_list(arena, reply, service, "lacks a page");
        if (reply.finding.answer != ANSWER_YES)
            return reply;

        cJSON *page = cJSON_GetObjectItem(reply.json, "value");
        const cJSON *link = cJSON_GetObjectItem(
            reply.json, service == SERVICE_GRAPH ? "@odata.nextLink" : "nextLink");
        if (!cJSON_IsArray(page) || (link && !cJSON_IsString(link) && !cJSON_IsNull(link)))
            return broken_list(arena, reply, service, "cannot be read");
        while (page->child)
            cJSON_AddItemToArray(items, cJSON_DetachItemViaPointer(page, page->child));

        text_list_add(arena, &visited, target);
        target = cJSON_GetStringValue(link);
        bytes += reply.http.body_size;
        values += json_count_values(reply.http.body, reply.http.body_size);
        bool is_last = text_is_empty(target);
        if (visited.count + !is_last > LIMIT_PAGES || bytes > LIMIT_LIST_BYTES ||
            values > LIMIT_LIST_VALUES)
            return overlong_list(arena, reply, service);
        if (is_last) {
            reply.json = items;
            return reply;
        }
        if (was_visited(visited, target))
            return broken_list(arena, reply, service, "goes round in a circle");
    }
}

int64_t azure_birth_ms(const struct azure_reply *reply, const char *timestamp)
{
    int64_t born_ms = 0;
    int64_t replied_ms = 0;
    if (!timestamp_parse(timestamp, &born_ms) || !http_date(&reply->http, &replied_ms) ||
        born_ms > replied_ms)
        return 0;
    return clock_now_ms() - (replied_ms - born_ms);
}
