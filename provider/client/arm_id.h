/* Resource Manager IDs. One is taken apart and encoded again, so that no spelling of it can change
 * the host, the path or the query of a request. */
#pragma once

#include "base/text.h"

#define ARM_TYPE_SUBSCRIPTION "Microsoft.Resources/subscriptions"
#define ARM_TYPE_RESOURCE_GROUP "Microsoft.Resources/resourceGroups"
#define ARM_TYPE_PROVIDER "Microsoft.Resources/providers"
#define ARM_TYPE_IDENTITY "Microsoft.ManagedIdentity/userAssignedIdentities"
#define ARM_TYPE_VAULT "Microsoft.KeyVault/vaults"
#define ARM_TYPE_ROLE_DEFINITION "Microsoft.Authorization/roleDefinitions"
#define ARM_TYPE_ROLE_ASSIGNMENT "Microsoft.Authorization/roleAssignments"

/* Names keep the case that they were given in: compare with text_equal_fold. */
struct arm_id {
    struct text_list segments; /* pairs of a kind and a name */
    const char *text;          /* for people and for comparing: "/subscriptions/..." */
    const char *path;          /* encoded, for requests; empty for the root scope */
    const char *subscription;  /* in lower case, or NULL */
    const char *type;          /* such as "Microsoft.KeyVault/vaults/secrets" */
    const char *name;          /* the last segment */
};

/* Returns NULL, or whole sentences on what is wrong with `text`, which may be NULL. */
MUST_USE const char *arm_id_parse(struct arena *arena, const char *text, struct arm_id *id);
/* The same, but takes the root scope "/" too. */
MUST_USE const char *arm_scope_parse(struct arena *arena, const char *text, struct arm_id *id);

/* The ID without its last `count` segments, an even number. */
struct arm_id arm_id_above(struct arena *arena, const struct arm_id *id, size_t count);
/* The ID of `name`, which is one safe segment, in a collection such as "providers/A.B/things". */
struct arm_id arm_id_below(struct arena *arena, const struct arm_id *id, const char *collection,
                           const char *name);

bool arm_id_is(const struct arm_id *id, const char *type);
/* Whether `id` is `scope`, or its path continues that of `scope`. */
bool arm_id_within(const struct arm_id *id, const struct arm_id *scope);
