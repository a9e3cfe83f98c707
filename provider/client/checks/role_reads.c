#include "client/checks/role_reads.h"

#include "client/arm_versions.h"
#include "client/checks/actions.h"
#include "client/checks/permission.h"
#include "client/checks/role_definition.h"
#include "client/checks/vault.h"
#include "client/url.h"

#define STORAGE "Microsoft.Storage/storageAccounts"
#define APP_CONFIG "Microsoft.AppConfiguration/configurationStores"
#define REGISTRY "Microsoft.ContainerRegistry/registries"

/* The segments of /subscriptions/S/resourceGroups/G/providers/NAMESPACE/TYPE/NAME. */
enum { ACCOUNT_LENGTH = 8 };

/* In order of preference. The URL is NAME.`label`SUFFIX/`path`, then the name of a child. */
static const struct data_read {
    const char *type; /* of the resource that is read */
    const char *action;
    enum service service;
    const char *label, *path;
    const char *children; /* the path that lists such resources in their account */
    enum action_plane plane;
    bool gets_unused_secret;
} data_reads[] = {
    {ARM_TYPE_VAULT, ARM_TYPE_VAULT "/secrets/readMetadata/action", SERVICE_VAULT, "", "secrets"},
    {ARM_TYPE_VAULT, ARM_TYPE_VAULT "/keys/read", SERVICE_VAULT, "", "keys"},
    {ARM_TYPE_VAULT, ARM_TYPE_VAULT "/certificates/read", SERVICE_VAULT, "", "certificates"},
    {ARM_TYPE_VAULT, ARM_TYPE_VAULT "/secrets/getSecret/action", SERVICE_VAULT, "", "",
     .gets_unused_secret = true},
    {ARM_TYPE_VAULT "/secrets", ARM_TYPE_VAULT "/secrets/readMetadata/action", SERVICE_VAULT, "",
     "secrets/"},
    {ARM_TYPE_VAULT "/keys", ARM_TYPE_VAULT "/keys/read", SERVICE_VAULT, "", "keys/"},
    {ARM_TYPE_VAULT "/certificates", ARM_TYPE_VAULT "/certificates/read", SERVICE_VAULT, "",
     "certificates/"},
    {STORAGE "/blobServices/containers", STORAGE "/blobServices/containers/blobs/read",
     SERVICE_STORAGE, "blob.", "", "blobServices/default/containers"},
    {STORAGE "/queueServices/queues", STORAGE "/queueServices/queues/messages/read",
     SERVICE_STORAGE, "queue.", "", "queueServices/default/queues"},
    {STORAGE "/tableServices/tables", STORAGE "/tableServices/tables/entities/read",
     SERVICE_STORAGE, "table.", "", "tableServices/default/tables"},
    {APP_CONFIG, APP_CONFIG "/keyValues/read", SERVICE_APP_CONFIG, "", ""},
    {REGISTRY, REGISTRY "/catalog/read", SERVICE_REGISTRY, "", ""},
    {REGISTRY, REGISTRY "/pull/read", SERVICE_REGISTRY, "", "", .plane = ACTION_CONTROL},
};

static const struct data_read *const data_reads_end = data_reads + ARRAY_LENGTH(data_reads);

static bool role_offers(struct arena *arena, const struct role_grant *grant,
                        const struct data_read *read)
{
    if (!actions_allow(grant->blocks, read->plane, read->action))
        return false;
    if (read->plane == ACTION_DATA)
        return true;
    /* Reader and Contributor allow a pull too, but it is seldom what they are assigned for. */
    struct text_list actions = actions_granted(arena, grant->blocks, ACTION_CONTROL);
    for (size_t i = 0; i < actions.count; i++)
        if (!text_starts_fold(actions.items[i], REGISTRY))
            return false;
    return true;
}

/* "Yes" with the only resource in a list; "not yet" if there is no such one to be seen. */
static struct finding only_one(struct probe *probe, const struct arm_id *parent, const char *list,
                               const char *account_type, struct arm_id *found)
{
    struct azure_reply reply =
        azure_list(probe, SERVICE_ARM,
                   text_format(probe->arena, "%s/%s?api-version=%s", parent->path, list,
                               arm_version_built_in(account_type)));
    if (reply.finding.answer == ANSWER_NONE)
        return reply.finding;
    bool single = reply.finding.answer == ANSWER_YES && cJSON_GetArraySize(reply.json) == 1 &&
                  !arm_id_parse(probe->arena, json_text(reply.json->child, "id"), found);
    return (struct finding){.answer = single ? ANSWER_YES : ANSWER_NOT_YET};
}

/* Answers as only_one does. */
static struct finding find_target(struct probe *probe, const struct data_read *read,
                                  struct arm_id scope, struct arm_id *target)
{
    struct text_list parts = text_split(probe->arena, read->type, '/');
    bool is_child = parts.count > 2;
    parts.count = 2;
    const char *account_type = text_join(probe->arena, parts, "/");
    struct finding finding = FINDING_YES;
    *target = scope;

    bool holds_accounts =
        arm_id_is(&scope, ARM_TYPE_RESOURCE_GROUP) || arm_id_is(&scope, ARM_TYPE_SUBSCRIPTION);
    if (holds_accounts && (!is_child || read->children))
        finding = only_one(probe, &scope, text_format(probe->arena, "providers/%s", account_type),
                           account_type, target);
    if (finding.answer == ANSWER_YES && read->children && !arm_id_is(target, read->type) &&
        target->segments.count >= ACCOUNT_LENGTH && text_starts_fold(read->type, target->type)) {
        struct arm_id account =
            arm_id_above(probe->arena, target, target->segments.count - ACCOUNT_LENGTH);
        finding = only_one(probe, &account, read->children, account_type, target);
    }
    if (finding.answer == ANSWER_YES &&
        (!arm_id_is(target, read->type) || target->segments.count < ACCOUNT_LENGTH))
        finding.answer = ANSWER_NOT_YET;
    return finding;
}

/* Gathers the permission blocks of the caller's other assignments that apply at `target`, its
 * groups' included. "Not yet" if the caller may not see them all. */
static struct finding read_other_roles(struct probe *probe, const struct role_grant *grant,
                                       const struct arm_id *target, cJSON *blocks)
{
    struct azure_reply list = authorization_list(
        probe, target, "roleAssignments",
        text_format(probe->arena, "atScope() and assignedTo('%s')", grant->caller));
    if (list.finding.answer != ANSWER_YES)
        return list.finding;
    /* Some role let the caller read the list, so an empty one cannot be complete. */
    if (!list.json->child)
        return (struct finding){.answer = ANSWER_NOT_YET};
    const cJSON *other;
    cJSON_ArrayForEach(other, list.json) {
        if (text_equal_fold(json_text(other, "name"), grant->assignment))
            continue;
        struct azure_reply role = role_definition_of(probe, target, other);
        if (role.finding.answer != ANSWER_YES)
            return role.finding;
        const cJSON *permissions = json_at(role.json, "properties.permissions"), *block;
        cJSON_ArrayForEach(block, permissions)
            cJSON_AddItemToArray(blocks, cJSON_Duplicate(block, true));
    }
    return FINDING_YES;
}

static const struct id_check *read_new(struct arena *arena, const struct cloud *cloud,
                                       const struct data_read *read, const struct arm_id *target)
{
    const char *suffix = azure_host_suffix(cloud, read->service), *problem = NULL;
    if (!suffix)
        return NULL;
    const char *url = text_format(
        arena, "https://%s.%s%s/%s%s",
        url_escape(arena, target->segments.items[ACCOUNT_LENGTH - 1]), read->label, suffix,
        read->path, target->segments.count > ACCOUNT_LENGTH ? url_escape(arena, target->name) : "");
    return read->gets_unused_secret ? vault_secret_access_new(arena, url)
                                    : id_check_new(arena, url, &problem);
}

/* The first read that the role allows and that has one resource to go to; NULL if none has. */
static struct finding find_read(struct probe *probe, const struct role_grant *grant,
                                const struct data_read **found, struct arm_id *target,
                                bool *offered)
{
    const char *searched = NULL;
    for (const struct data_read *read = data_reads; read < data_reads_end; read++) {
        if (text_equal(read->type, searched) || !role_offers(probe->arena, grant, read))
            continue;
        *offered = true;
        searched = read->type;
        struct finding finding = find_target(probe, read, grant->scope, target);
        if (finding.answer == ANSWER_YES)
            *found = read;
        if (finding.answer != ANSWER_NOT_YET)
            return finding;
    }
    return FINDING_YES;
}

/* A read of the same resource that only this role allows, or NULL. */
static const struct data_read *find_exclusive(struct arena *arena, const struct role_grant *grant,
                                              const struct data_read *first, const cJSON *others)
{
    for (const struct data_read *read = first; read < data_reads_end; read++)
        if (text_equal(read->type, first->type) && role_offers(arena, grant, read) &&
            !actions_allow(others, read->plane, read->action))
            return read;
    return NULL;
}

struct finding role_read_choose(struct probe *probe, const struct role_grant *grant,
                                struct access *access, const char **warning)
{
    struct arena *arena = probe->arena;
    const struct cloud *cloud = NULL;
    const struct data_read *read = NULL;
    struct arm_id target;
    bool offered = false;
    struct finding finding = cloud_get(probe, &cloud);
    if (finding.answer == ANSWER_YES)
        finding = find_read(probe, grant, &read, &target, &offered);
    if (finding.answer != ANSWER_YES)
        return finding;

    cJSON *others = json_own(arena, cJSON_CreateArray());
    finding = read_other_roles(probe, grant, read ? &target : &grant->scope, others);
    if (finding.answer == ANSWER_NONE)
        return finding;
    bool others_known = finding.answer == ANSWER_YES;

    const struct data_read *exclusive =
        read && others_known ? find_exclusive(arena, grant, read, others) : NULL;
    access->read = read ? read_new(arena, cloud, exclusive ? exclusive : read, &target) : NULL;
    if (access->read) {
        access->lifts = OBSTACLE_ROLE;
        access->proof =
            exclusive && !exclusive->gets_unused_secret ? PROOF_AT_ONCE : PROOF_AFTER_REFUSAL;
        return FINDING_YES;
    }

    access->read = permission_new(arena, &grant->scope, grant->blocks);
    if (offered || actions_granted(arena, grant->blocks, ACTION_DATA).count > 0)
        access->proof = PROOF_NEVER;
    else if (others_known && !actions_cover(others, grant->blocks))
        access->proof = PROOF_AT_ONCE;
    else
        access->proof = PROOF_AFTER_REFUSAL;
    if (offered)
        *warning = access_warning(arena, "the scope has no single vault, container, queue, table, "
                                         "store or registry to read");
    return FINDING_YES;
}
