/* The managed identities that a resource's record in Resource Manager names. */
#include "base/encoding.h"
#include "client/arm.h"
#include "client/checks/kind.h"
#include "client/principal/sources.h"

enum role { ROLE_SYSTEM, ROLE_USER_ASSIGNED, ROLE_CLUSTER_PART };

struct identity {
    const char *name; /* what the `identity` argument calls it */
    enum role role;
    const char *id, *client_id; /* NULL while it is being provisioned */
};

struct identities {
    struct identity *items;
    size_t count;
};

static void add(struct arena *arena, struct identities *all, const char *name, enum role role,
                const cJSON *record)
{
    const char *id_field = role == ROLE_CLUSTER_PART ? "objectId" : "principalId";
    all->items = arena_grow(arena, all->items, all->count, sizeof *all->items);
    all->items[all->count++] =
        (struct identity){name, role, guid_parse(arena, json_text(record, id_field)),
                          guid_parse(arena, json_text(record, "clientId"))};
}

static struct identities list_identities(struct arena *arena, const struct principal_key *key,
                                         const cJSON *resource)
{
    struct identities all = {0};
    if (text_starts_fold(key->resource.type, "Microsoft.ManagedIdentity/")) {
        add(arena, &all, "system", ROLE_SYSTEM, json_at(resource, "properties"));
        return all;
    }
    const cJSON *identity = json_at(resource, "identity");
    const char *type = json_text(identity, "type");
    if (type ? text_contains_fold(type, "System") : json_text(identity, "principalId") != NULL)
        add(arena, &all, "system", ROLE_SYSTEM, identity);

    const cJSON *attached = json_at(identity, "userAssignedIdentities");
    const cJSON *item;
    cJSON_ArrayForEach(item, attached) {
        if (item->string)
            add(arena, &all, item->string, ROLE_USER_ASSIGNED, item);
    }
    const cJSON *kubelet = json_at(resource, "properties.identityProfile.kubeletidentity");
    if (cJSON_IsObject(kubelet))
        add(arena, &all, "kubelet", ROLE_CLUSTER_PART, kubelet);
    const cJSON *addons = json_at(resource, "properties.addonProfiles");
    cJSON_ArrayForEach(item, addons) {
        if (item->string && cJSON_IsObject(json_at(item, "identity")))
            add(arena, &all, item->string, ROLE_CLUSTER_PART, json_at(item, "identity"));
    }
    return all;
}

static struct text_list names_of(struct arena *arena, struct identities all,
                                 bool user_assigned_only)
{
    struct text_list names = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!user_assigned_only || all.items[i].role == ROLE_USER_ASSIGNED)
            text_list_add(arena, &names, text_printable(arena, all.items[i].name, 512));
    return names;
}

/* NULL if there is none, or several. */
static const struct identity *pick(struct identities all, const char *name, const char *pinned_id)
{
    const struct identity *user_assigned = NULL;
    size_t user_assigned_count = 0;
    for (size_t i = 0; i < all.count; i++) {
        const struct identity *each = &all.items[i];
        if (text_equal_fold(each->name, name ? name : "system"))
            return each;
        if (name || each->role != ROLE_USER_ASSIGNED)
            continue;
        if (text_equal(each->id, pinned_id))
            return each;
        user_assigned = each;
        user_assigned_count++;
    }
    return user_assigned_count == 1 ? user_assigned : NULL;
}

static void explain_absence(struct arena *arena, struct azure_reply *reply, struct identities all)
{
    if (all.count == 0) {
        reply_set_missing(reply, "the resource has no identity");
        reply->finding.advice =
            "Give the resource an identity, or raise timeout if it is getting one.";
        return;
    }
    reply_set_missing(reply, text_format(arena, "the resource lacks that identity, and has: %s",
                                         text_join(arena, names_of(arena, all, false), ", ")));
    reply->finding.advice = "Set identity to one of those, or raise timeout if it is being added.";
}

struct sighting managed_principal_find(struct probe *probe, const struct principal_key *key,
                                       const char *pinned_id)
{
    struct arena *arena = probe->arena;
    struct azure_reply reply = arm_read(probe, &key->resource);
    if (reply.finding.answer != ANSWER_YES)
        return sighting_from(probe, &reply);

    struct identities all = list_identities(arena, key, reply.json);
    const struct identity *picked = pick(all, key->identity, pinned_id);
    struct text_list rivals = names_of(arena, all, true);
    bool ambiguous = !picked && !key->identity && rivals.count > 1;
    if (!picked && !ambiguous)
        explain_absence(arena, &reply, all);
    else if (picked && !picked->id)
        reply_set_missing(&reply, "the identity has no principal yet");

    struct sighting seen = sighting_from(probe, &reply);
    /* A pin that is none of several has gone. That is for the next lookup to report. */
    if (ambiguous && pinned_id)
        seen.finding = (struct finding){.answer = ANSWER_NOT_YET, .missing = true};
    else if (ambiguous)
        sighting_set_ambiguous(arena, &seen, rivals, "Set identity to one of them.");
    if (!picked || !picked->id)
        return seen;

    bool is_identity = arm_id_is(&key->resource, ARM_TYPE_IDENTITY);
    const char *tenant_id = guid_parse(
        arena, json_text(reply.json, is_identity ? "properties.tenantId" : "identity.tenantId"));
    seen.principal.id = picked->id;
    seen.principal.client_id = picked->client_id;
    seen.principal.tenant_id = tenant_id ? tenant_id : seen.principal.login_tenant_id;
    seen.principal.type = &principal_types[SERVICE_PRINCIPAL];
    /* Any update of a resource may have given it the identity. */
    seen.birth_ms =
        azure_birth_ms(&reply, json_text(reply.json, is_identity ? "systemData.createdAt"
                                                                 : "systemData.lastModifiedAt"));
    return seen;
}
