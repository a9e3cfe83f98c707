#include "client/auth/managed_identity.h"

#include "client/auth/method.h"
#include "client/auth/query.h"
#include "client/settings.h"
#include "client/url.h"

#define INSTANCE_ENDPOINT "http://169.254.169.254/metadata/identity/oauth2/token"
#define ISSUER "the managed identity endpoint"

struct http_request managed_identity_request(struct arena *arena,
                                             const struct managed_identity_settings *settings,
                                             const char *resource)
{
    struct http_request request = {.bypass_proxy = true};
    const char *url = settings->endpoint ? settings->endpoint : INSTANCE_ENDPOINT;
    const char *version = "2018-02-01";
    /* App Service's header is a secret, and goes to App Service's own endpoint alone. */
    if (settings->app_service_endpoint && settings->app_service_header &&
        (!settings->endpoint || text_equal(url, settings->app_service_endpoint))) {
        url = settings->app_service_endpoint;
        version = "2019-08-01";
        text_list_add(arena, &request.headers,
                      text_format(arena, "X-IDENTITY-HEADER: %s", settings->app_service_header));
    }
    text_list_add(arena, &request.headers, "Metadata: true");
    url = query_default(arena, url, "api-version",
                        settings->api_version ? settings->api_version : version);
    url = query_default(arena, url, "resource", resource);
    request.url = query_default(arena, url, "client_id", settings->client_id);
    return request;
}

static struct finding judge(struct probe *probe, const struct http_reply *reply,
                            struct grant *grant)
{
    struct arena *arena = probe->arena;
    struct finding finding = probe_judge_transport(probe, reply, ISSUER);
    /* The instance endpoint answers 404 and 410 while it is being updated. */
    if (finding.answer == ANSWER_NONE || reply->status == 404 || reply->status == 410)
        return finding_revise(finding, ANSWER_NONE, ISSUER " is not available",
                              "use_msi works only on Azure compute that has a managed identity. "
                              "If msi_endpoint is set, check it.");
    if (finding.answer != ANSWER_YES)
        return finding;
    if (reply->status >= 400)
        return finding_revise(finding, ANSWER_NOT_YET, ISSUER " refuses to issue a token",
                              "Check that the identity is assigned to this machine. For a "
                              "user-assigned one, client_id must be its client ID.");
    const cJSON *json = json_parse(arena, reply->body, reply->body_size);
    return grant_read(arena, json, "access_token", reply, grant)
               ? finding
               : grant_unreadable(arena, finding, ISSUER);
}

static struct finding fetch(struct probe *probe, const struct login_settings *login,
                            const char *resource, struct grant *grant)
{
    struct arena *arena = probe->arena;
    struct managed_identity_settings settings = {
        .endpoint = setting_text(arena, probe->client, "msi_endpoint"),
        .api_version = setting_text(arena, probe->client, "msi_api_version"),
        .client_id = login->client_id,
        .app_service_endpoint = setting_from_environment(arena, "IDENTITY_ENDPOINT"),
        .app_service_header = setting_from_environment(arena, "IDENTITY_HEADER"),
    };
    struct http_request request = managed_identity_request(arena, &settings, resource);
    struct url url;
    if (!url_parse(arena, request.url, &url))
        return login_misconfigured(arena, "msi_endpoint or IDENTITY_ENDPOINT is not a URL.");
    struct budget budget = {BUDGET_LOGIN, url.host};
    struct http_reply reply = probe_send(probe, &request, &budget, 1);
    struct finding finding = judge(probe, &reply, grant);
    grant->client_id = login->client_id;
    return finding;
}

static const char *obstacle(struct probe *probe, const struct login_settings *login)
{
    (void)probe;
    return login->use_msi ? NULL : "use_msi (ARM_USE_MSI) is not true";
}

const struct login_method managed_identity_method = {
    .name = "managed identity", .obstacle = obstacle, .fetch = fetch};
