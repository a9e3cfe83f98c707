#include "client/cloud.h"

#include "base/json.h"
#include "client/settings.h"
#include "client/url.h"

#include <string.h>

enum { PUBLIC, US_GOVERNMENT, US_DEFENSE, CHINA, CLOUD_COUNT };

#define US_GOVERNMENT_HOSTS                                                                        \
    .login = "https://login.microsoftonline.us", .arm = "https://management.usgovcloudapi.net",    \
    .vault_suffix = "vault.usgovcloudapi.net", .storage_suffix = "core.usgovcloudapi.net",         \
    .registry_suffix = "azurecr.us", .app_config_suffix = "azconfig.azure.us",                     \
    .app_config_resource = "https://appconfig.azure.us"

const struct cloud known_clouds[CLOUD_COUNT + 1] = {
    [PUBLIC] =
        {
            .name = "public",
            .login = "https://login.microsoftonline.com",
            .graph = "https://graph.microsoft.com",
            .arm = "https://management.azure.com",
            .vault_suffix = "vault.azure.net",
            .storage_suffix = "core.windows.net",
            .registry_suffix = "azurecr.io",
            .app_config_suffix = "azconfig.io",
            .app_config_resource = "https://appconfig.azure.com",
        },
    [US_GOVERNMENT] = {.name = "usgovernment",
                       .graph = "https://graph.microsoft.us",
                       US_GOVERNMENT_HOSTS},
    [US_DEFENSE] = {.name = "dod", .graph = "https://dod-graph.microsoft.us", US_GOVERNMENT_HOSTS},
    [CHINA] =
        {
            .name = "china",
            .login = "https://login.chinacloudapi.cn",
            .graph = "https://microsoftgraph.chinacloudapi.cn",
            .arm = "https://management.chinacloudapi.cn",
            .vault_suffix = "vault.azure.cn",
            .storage_suffix = "core.chinacloudapi.cn",
            .registry_suffix = "azurecr.cn",
            .app_config_suffix = "azconfig.azure.cn",
            .app_config_resource = "https://appconfig.azure.cn",
        },
};

const struct cloud *cloud_named(const char *environment)
{
    static const char *const aliases[CLOUD_COUNT] = {
        [PUBLIC] = "global", [US_GOVERNMENT] = "usgovernmentl4", [US_DEFENSE] = "usgovernmentl5"};
    for (size_t i = 0; i < CLOUD_COUNT; i++)
        if (text_equal_fold(environment, known_clouds[i].name) ||
            text_equal_fold(environment, aliases[i]))
            return &known_clouds[i];
    return NULL;
}

/* NULL unless `text` is a plain https URL, since credentials will be sent there. */
static const char *base_url(struct arena *arena, const char *text)
{
    struct url url;
    if (!url_parse(arena, text, &url) || !text_equal(url.scheme, "https") || url.has_user_info ||
        url.query)
        return NULL;
    int path_length = (int)strlen(url.path) - text_ends_fold(url.path, "/");
    return text_format(arena, "%s%.*s", url.origin, path_length, url.path);
}

static const char *host_suffix(struct arena *arena, const cJSON *metadata, const char *names)
{
    const char *suffix = json_text(metadata, names);
    return suffix ? text_lower(arena, suffix + (*suffix == '.')) : NULL;
}

static struct cloud cloud_from_metadata(struct arena *arena, const cJSON *metadata)
{
    struct cloud cloud = {
        .name = "metadata_host",
        .login = base_url(arena, json_text(metadata, "authentication.loginEndpoint")),
        .graph = base_url(arena, json_text(metadata, "microsoftGraphResourceId")),
        .arm = base_url(arena, json_text(metadata, "resourceManager")),
        .vault_suffix = host_suffix(arena, metadata, "suffixes.keyVaultDns"),
        .storage_suffix = host_suffix(arena, metadata, "suffixes.storage"),
        .registry_suffix = host_suffix(arena, metadata, "suffixes.acrLoginServer"),
    };
    /* The metadata never names App Configuration. */
    for (const struct cloud *known = known_clouds; known->name; known++) {
        if (text_equal(known->arm, cloud.arm)) {
            cloud.app_config_suffix = known->app_config_suffix;
            cloud.app_config_resource = known->app_config_resource;
        }
    }
    return cloud;
}

static bool is_complete(struct cloud cloud)
{
    return cloud.login && cloud.graph && cloud.arm;
}

static struct finding ask_metadata_host(struct probe *probe, const char *host)
{
    static const char advice[] = "Give metadata_host (or ARM_METADATA_HOSTNAME) as the host name "
                                 "of the cloud's Resource Manager, with any port.";
    struct arena *arena = probe->arena;
    const char *base =
        base_url(arena, strstr(host, "://") ? host : text_format(arena, "https://%s", host));
    if (!base)
        return (struct finding){
            .answer = ANSWER_NEVER, .what = "metadata_host is not a host name", .advice = advice};

    struct http_request request = {
        .url = text_format(arena, "%s/metadata/endpoints?api-version=2022-09-01", base)};
    struct http_reply reply = probe_send(probe, &request, &(struct budget){BUDGET_HOST, base}, 1);
    struct finding finding = probe_judge_transport(probe, &reply, "the metadata host");
    if (finding.answer != ANSWER_YES)
        return finding;

    const cJSON *metadata = json_parse(arena, reply.body, reply.body_size);
    if (!is_complete(cloud_from_metadata(arena, metadata)))
        return finding_revise(finding, reply.status >= 400 ? ANSWER_NEVER : ANSWER_NONE,
                              "the metadata host did not describe a cloud with https endpoints",
                              advice);
    struct cloud *cloud = ARENA_NEW(&probe->client->arena, struct cloud);
    *cloud = cloud_from_metadata(&probe->client->arena, metadata);
    probe->client->cloud = cloud;
    return FINDING_YES;
}

static struct finding choose_cloud(struct probe *probe)
{
    if (!client_is_configured(probe->client))
        return (struct finding){.answer = ANSWER_NEVER,
                                .what = "the provider block has values that are not known yet",
                                .advice =
                                    "Apply the resources that the provider block refers to first."};

    const char *metadata_host = setting_text(probe->arena, probe->client, "metadata_host");
    if (metadata_host)
        return ask_metadata_host(probe, metadata_host);

    const char *environment = setting_text(probe->arena, probe->client, "environment");
    probe->client->cloud = environment ? cloud_named(environment) : &known_clouds[PUBLIC];
    if (probe->client->cloud)
        return FINDING_YES;
    return (struct finding){
        .answer = ANSWER_NEVER,
        .what = text_format(probe->arena, "there is no cloud named \"%s\"",
                            text_printable(probe->arena, environment, 64)),
        .advice = "Set environment (or ARM_ENVIRONMENT) to public, usgovernment, dod or china."};
}

struct finding cloud_get(struct probe *probe, const struct cloud **cloud)
{
    struct client *client = probe->client;
    if (!gate_enter(&client->cloud_gate, probe->context))
        return FINDING_INTERRUPTED;
    struct finding finding = client->cloud ? FINDING_YES : choose_cloud(probe);
    *cloud = client->cloud;
    gate_leave(&client->cloud_gate);
    return finding;
}
