/* GitHub Actions and Azure DevOps hand out OIDC tokens on request. These last only minutes, so each
 * exchange fetches its own. */
#include "client/auth/method.h"
#include "client/auth/query.h"
#include "client/settings.h"
#include "client/url.h"

#define CONNECTION_SETTING "ado_pipeline_service_connection_id"
/* In every cloud, as in azurerm. An audience in the request URL takes its place. */
#define AUDIENCE "api://AzureADTokenExchange"

struct issuer {
    const char *name;
    const char *token_field;
    const char *advice; /* for a refusal */
};

static struct finding request_assertion(struct probe *probe, const struct issuer *issuer,
                                        struct http_request request, const char **assertion)
{
    struct arena *arena = probe->arena;
    struct url url;
    request.url = query_default(arena, request.url, "audience", AUDIENCE);
    if (!url_parse(arena, request.url, &url))
        return login_misconfigured(arena, "oidc_request_url is not a URL.");
    text_list_add(arena, &request.headers, "Accept: application/json");
    text_list_add(arena, &request.headers,
                  text_format(arena, "Authorization: Bearer %s",
                              setting_text(arena, probe->client, "oidc_request_token")));
    struct budget budget = {BUDGET_HOST, url.host};
    struct http_reply reply = probe_send(probe, &request, &budget, 1);
    struct finding finding = probe_judge_transport(probe, &reply, issuer->name);

    /* Azure DevOps answers a bad bearer token with its sign-in page, as a 203 or a redirect. */
    bool sent_to_sign_in = reply.status == 203 || reply.status == 302;
    if (sent_to_sign_in || (finding.answer == ANSWER_YES && reply.status >= 400))
        return finding_revise(finding, ANSWER_NEVER, "the request for an OIDC token was refused",
                              issuer->advice);
    if (finding.answer != ANSWER_YES)
        return finding;
    *assertion = json_text(json_parse(arena, reply.body, reply.body_size), issuer->token_field);
    return *assertion ? finding : grant_unreadable(arena, finding, issuer->name);
}

static struct finding fetch_from(struct probe *probe, const struct issuer *issuer,
                                 struct http_request request, const struct login_settings *login,
                                 const char *resource, struct grant *grant)
{
    struct credential credential = {0};
    struct finding finding = request_assertion(probe, issuer, request, &credential.assertion);
    if (finding.answer != ANSWER_YES)
        return finding;
    return method_exchange(probe, login, credential, resource, grant);
}

static const char *github_obstacle(struct probe *probe, const struct login_settings *login)
{
    (void)login;
    return METHOD_LACKS(probe, "oidc_request_url", "oidc_request_token");
}

static struct finding github_fetch(struct probe *probe, const struct login_settings *login,
                                   const char *resource, struct grant *grant)
{
    static const struct issuer github = {
        .name = "GitHub",
        .token_field = "value",
        .advice = "Check that the job has the permission `id-token: write`. In Azure DevOps, "
                  "set " CONNECTION_SETTING ".",
    };
    struct http_request request = {
        .url = setting_text(probe->arena, probe->client, "oidc_request_url")};
    return fetch_from(probe, &github, request, login, resource, grant);
}

static const char *devops_obstacle(struct probe *probe, const struct login_settings *login)
{
    (void)login;
    return METHOD_LACKS(probe, CONNECTION_SETTING, "oidc_request_url", "oidc_request_token");
}

static struct finding devops_fetch(struct probe *probe, const struct login_settings *login,
                                   const char *resource, struct grant *grant)
{
    static const struct issuer devops = {
        .name = "Azure DevOps",
        .token_field = "oidcToken",
        .advice = "Check that the step maps SYSTEM_ACCESSTOKEN to $(System.AccessToken), and that "
                  "the pipeline may use the service connection.",
    };
    struct arena *arena = probe->arena;
    const char *url = setting_text(arena, probe->client, "oidc_request_url");
    url = query_default(arena, url, "api-version", "7.1");
    url = query_default(arena, url, "serviceConnectionId",
                        setting_text(arena, probe->client, CONNECTION_SETTING));
    struct http_request request = {.method = "POST", .url = url, .body = ""};
    text_list_add(arena, &request.headers, "Content-Type: application/json");
    return fetch_from(probe, &devops, request, login, resource, grant);
}

const struct login_method github_method = {
    .name = "GitHub Actions",
    .obstacle = github_obstacle,
    .fetch = github_fetch,
    .as_application = true,
    .needs_use_oidc = true,
};

const struct login_method azure_devops_method = {
    .name = "Azure DevOps",
    .obstacle = devops_obstacle,
    .fetch = devops_fetch,
    .as_application = true,
    .needs_use_oidc = true,
};
