/* A vault's access policy: the vault lists it, and then it is judged as a role assignment is. */
#include "base/encoding.h"
#include "client/checks/access.h"
#include "client/checks/arm_resource.h"
#include "client/checks/vault.h"
#include "client/url.h"

/* In order of preference. */
static const struct policy_read {
    const char *collection, *permission;
} policy_reads[] = {
    {"secrets", "list"}, {"keys", "list"}, {"certificates", "list"}, {"secrets", "get"}};

struct access_policy {
    struct arm_resource vault;
    const char *object_id, *application_id;
};

static bool is_wanted(const struct access_policy *self, const cJSON *policy)
{
    return text_equal_fold(json_text(policy, "objectId"), self->object_id) &&
           text_same_fold(json_text(policy, "applicationId"), self->application_id);
}

/* Leaves the whole vault in `vault`. */
static struct azure_reply find_policy(struct probe *probe, const struct access_policy *self,
                                      const cJSON **vault)
{
    struct azure_reply reply = arm_resource_read(probe, &self->vault.base);
    *vault = reply.json;
    reply_require(&reply, json_text(*vault, "properties.vaultUri") != NULL);
    if (reply.finding.answer != ANSWER_YES)
        return reply;
    const cJSON *policies = json_at(*vault, "properties.accessPolicies");
    cJSON_ArrayForEach(reply.json, policies)
        if (is_wanted(self, reply.json))
            return reply;
    reply_set_missing(&reply, "the vault does not list the access policy");
    reply.finding.advice = "If it was just added, raise timeout. Otherwise an update of the vault "
                           "may have removed it: do not mix access_policy blocks with "
                           "azurerm_key_vault_access_policy.";
    return reply;
}

static struct azure_reply read_policy(struct probe *probe, const struct id_check *check)
{
    const cJSON *vault;
    return find_policy(probe, (const struct access_policy *)check, &vault);
}

static bool policy_allows(const cJSON *policy, const struct policy_read *read)
{
    const cJSON *permissions = json_at(json_at(policy, "permissions"), read->collection), *each;
    cJSON_ArrayForEach(each, permissions)
        if (text_equal_fold(cJSON_GetStringValue(each), read->permission) ||
            text_equal_fold(cJSON_GetStringValue(each), "all"))
            return true;
    return false;
}

/* Any other policy may be that of a group which the caller is in. */
static bool only_policy_allowing(const cJSON *vault, const struct policy_read *read)
{
    int count = 0;
    const cJSON *policies = json_at(vault, "properties.accessPolicies"), *policy;
    cJSON_ArrayForEach(policy, policies)
        count += policy_allows(policy, read);
    return count == 1;
}

/* Its `read` is NULL if the policy allows none. */
static struct access choose_read(struct arena *arena, const cJSON *vault, const cJSON *policy)
{
    struct access access = {
        .lifts = OBSTACLE_ACCESS_POLICY, .proof = PROOF_AFTER_REFUSAL, .margin = MARGIN_ROLE_VAULT};
    struct url url;
    if (!url_parse(arena, json_text(vault, "properties.vaultUri"), &url))
        return access;
    for (size_t i = 0; i < ARRAY_LENGTH(policy_reads) && !access.read; i++) {
        const struct policy_read *read = &policy_reads[i];
        const char *problem = NULL;
        if (!policy_allows(policy, read))
            continue;
        if (text_equal(read->permission, "get")) {
            access.read = vault_secret_access_new(arena, url.origin);
            continue;
        }
        access.read = id_check_new(arena, text_format(arena, "%s/%s", url.origin, read->collection),
                                   &problem);
        if (only_policy_allowing(vault, read))
            access.proof = PROOF_AT_ONCE;
    }
    return access;
}

static struct observation observe_policy(struct probe *probe, const struct check *check)
{
    const struct access_policy *self = (const struct access_policy *)check;
    const cJSON *vault;
    struct azure_reply reply = find_policy(probe, self, &vault);
    struct observation seen = {.finding = reply.finding, .margin = MARGIN_ROLE_VAULT};
    if (reply.finding.answer != ANSWER_YES)
        return seen;
    if (cJSON_IsTrue(json_at(vault, "properties.enableRbacAuthorization"))) {
        seen.warning = "The vault uses Azure RBAC, so its access policies have no effect.";
        return seen;
    }
    if (self->application_id || !text_equal_fold(reply.token.object_id, self->object_id))
        return seen;

    struct access access = choose_read(probe->arena, vault, reply.json);
    if (!access.read) {
        seen.warning = access_warning(probe->arena, "the policy allows no harmless read");
        return seen;
    }
    seen.margin = MARGIN_NONE;
    seen.subject = text_format(probe->arena, "%s %d", access.read->check.name, (int)access.proof);
    seen.then = access_check_new(probe->arena, check->name, &access);
    return seen;
}

struct id_check *access_policy_kind(struct arena *arena, const struct id_text *id,
                                    const char **problem)
{
    bool compound = id->arm && arm_id_is(id->arm, ARM_TYPE_VAULT "/objectId/applicationId");
    if (!compound && !(id->arm && arm_id_is(id->arm, ARM_TYPE_VAULT "/objectId")))
        return NULL;
    struct arm_id policy = arm_id_above(arena, id->arm, compound ? 2 : 0);
    struct arm_id vault = arm_id_above(arena, &policy, 2);

    struct access_policy *self = ARENA_NEW(arena, struct access_policy);
    self->object_id = guid_parse(arena, policy.name);
    self->application_id = compound ? guid_parse(arena, id->arm->name) : NULL;
    if (!self->object_id || (compound && !self->application_id)) {
        *problem = "A GUID must follow \"/objectId/\" and \"/applicationId/\".";
        return NULL;
    }
    self->vault = arm_resource_at(&vault);
    self->vault.base.check.observe = observe_policy;
    self->vault.base.check.name =
        text_format(arena, "%s/objectId/%s%s%s", vault.text, self->object_id,
                    compound ? "/applicationId/" : "", compound ? self->application_id : "");
    self->vault.base.read = read_policy;
    return &self->vault.base;
}
