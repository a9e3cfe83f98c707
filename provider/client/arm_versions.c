#include "client/arm_versions.h"

#include "client/memo.h"
#include "client/url.h"

#include <string.h>

static const struct {
    const char *type, *version;
} built_in[] = {
    {ARM_TYPE_SUBSCRIPTION, "2022-12-01"},
    {ARM_TYPE_RESOURCE_GROUP, "2021-04-01"},
    {ARM_TYPE_PROVIDER, "2021-04-01"},
    {ARM_TYPE_ROLE_ASSIGNMENT, "2022-04-01"},
    {ARM_TYPE_ROLE_DEFINITION, "2022-04-01"},
    {ARM_TYPE_IDENTITY, "2023-01-31"},
    {ARM_TYPE_IDENTITY "/federatedIdentityCredentials", "2023-01-31"},
    {"Microsoft.ManagedIdentity/identities", "2023-01-31"},
    {ARM_TYPE_VAULT, "2023-02-01"},
    {"Microsoft.AppConfiguration/configurationStores", "2023-03-01"},
    {"Microsoft.ContainerRegistry/registries", "2023-07-01"},
    {"Microsoft.ContainerService/managedClusters", "2025-10-01"},
    {"Microsoft.Management/managementGroups", "2020-05-01"},
    {"Microsoft.Storage/storageAccounts", "2023-01-01"},
};

/* A type's version is kept under this. A namespace that has been read has the empty one. */
static const char *key_of(struct probe *probe, const struct cloud *cloud, const char *type)
{
    return text_format(probe->arena, "%s/%s", cloud->arm, type);
}

/* A date with no suffix beats any preview; after that, the later date wins. */
static const char *better_version(const char *best, const char *candidate)
{
    const size_t date_length = strlen("2000-01-01");
    if (!candidate || strspn(candidate, "0123456789-") < date_length)
        return best;
    if (!best)
        return candidate;
    bool stable = strlen(candidate) == date_length;
    if (stable != (strlen(best) == date_length))
        return stable ? candidate : best;
    return strcmp(candidate, best) > 0 ? candidate : best;
}

static struct azure_reply read_namespace(struct probe *probe, const char *subscription,
                                         const char *namespace)
{
    const char *path =
        text_format(probe->arena, "/providers/%s?api-version=%s",
                    url_escape(probe->arena, namespace), arm_version_built_in(ARM_TYPE_PROVIDER));
    if (subscription) {
        struct azure_reply reply =
            azure_get(probe, SERVICE_ARM,
                      text_format(probe->arena, "/subscriptions/%s%s", subscription, path));
        if (reply.finding.answer != ANSWER_NOT_YET)
            return reply;
    }
    /* The tenant's list needs no right on any subscription. */
    return azure_get(probe, SERVICE_ARM, path);
}

static struct finding discover(struct probe *probe, const struct cloud *cloud,
                               const char *subscription, const char *namespace)
{
    struct azure_reply reply = read_namespace(probe, subscription, namespace);
    if (text_equal_fold(reply.finding.code, "InvalidResourceNamespace"))
        return finding_revise(reply.finding, ANSWER_NEVER, "Resource Manager has no such namespace",
                              "Check the spelling of what follows /providers/ in the ID.");
    if (reply.finding.answer == ANSWER_NOT_YET)
        return finding_revise(reply.finding, ANSWER_NOT_YET,
                              "Resource Manager does not show the type's API versions",
                              "Check the ID, and give the caller Reader on the subscription.");
    if (reply.finding.answer != ANSWER_YES)
        return reply.finding;

    bool any = false;
    const cJSON *types = json_at(reply.json, "resourceTypes"), *type;
    cJSON_ArrayForEach(type, types) {
        const char *name = json_text(type, "resourceType"), *best = NULL;
        const cJSON *versions = json_at(type, "apiVersions"), *version;
        cJSON_ArrayForEach(version, versions)
            best = better_version(best, cJSON_GetStringValue(version));
        if (!name || !best)
            continue;
        memo_put(key_of(probe, cloud, text_format(probe->arena, "%s/%s", namespace, name)), best);
        any = true;
    }
    if (!any)
        return finding_revise(reply.finding, ANSWER_NONE,
                              "Resource Manager's list of API versions cannot be read", NULL);
    memo_put(key_of(probe, cloud, namespace), "");
    return FINDING_YES;
}

const char *arm_version_built_in(const char *type)
{
    for (size_t i = 0; i < ARRAY_LENGTH(built_in); i++)
        if (text_equal_fold(built_in[i].type, type))
            return built_in[i].version;
    return NULL;
}

struct finding arm_version_get(struct probe *probe, const struct arm_id *id, const char **version)
{
    const struct cloud *cloud = NULL;
    struct finding finding = cloud_get(probe, &cloud);
    if (finding.answer != ANSWER_YES)
        return finding;
    *version = memo_get(key_of(probe, cloud, id->type));
    if (!*version)
        *version = arm_version_built_in(id->type);
    if (*version)
        return FINDING_YES;

    struct text_list parts = text_split(probe->arena, id->type, '/');
    const char *namespace_key = key_of(probe, cloud, parts.items[0]);
    if (!memo_get(namespace_key)) {
        if (!gate_enter(memo_gate(namespace_key), probe->context))
            return FINDING_INTERRUPTED;
        if (!memo_get(namespace_key))
            finding = discover(probe, cloud, id->subscription, parts.items[0]);
        gate_leave(memo_gate(namespace_key));
        if (finding.answer != ANSWER_YES)
            return finding;
    }
    /* Many child types are not listed, and share their parent's versions. */
    for (; parts.count > 1; parts.count--) {
        *version = memo_get(key_of(probe, cloud, text_join(probe->arena, parts, "/")));
        if (*version)
            return FINDING_YES;
    }
    return (struct finding){.answer = ANSWER_NEVER,
                            .what = "Resource Manager has no such resource type",
                            .advice = "Check the spelling of the type in the ID."};
}

const char *arm_version_correct(struct probe *probe, const struct arm_id *id,
                                const struct azure_reply *refusal)
{
    const char *message = json_text(refusal->json, "error.message");
    const char *list = message ? strstr(message, "versions are '") : NULL;
    const struct cloud *cloud = NULL;
    if (!list || cloud_get(probe, &cloud).answer != ANSWER_YES)
        return NULL;

    struct text_list offered =
        text_split(probe->arena, text_split(probe->arena, list, '\'').items[1], ',');
    const char *best = NULL, *key = key_of(probe, cloud, id->type);
    for (size_t i = 0; i < offered.count; i++)
        best = better_version(best, text_trim(probe->arena, offered.items[i]));
    /* Only ever older, so that two regions cannot take turns to correct each other. */
    const char *kept = memo_get(key);
    if (best && (!kept || strcmp(best, kept) < 0))
        memo_put(key, best);
    return best;
}
