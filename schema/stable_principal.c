#include "schema/stable_principal.h"

#include "client/principal/key.h"

static const char *validate_principal_type(struct arena *arena, const struct value *value)
{
    (void)arena;
    for (size_t i = 0; i < PRINCIPAL_TYPE_COUNT; i++)
        if (text_equal(value->string, principal_types[i].name))
            return NULL;
    return "It must be ServicePrincipal, User or Group, in exactly that spelling, because it is "
           "passed on to role assignments as it is. A managed identity is a ServicePrincipal.";
}

static void validate_key_form(const struct value *config, enum key_kind kind, const struct path *at,
                              struct diags *diags)
{
    struct principal_key key;
    struct key_problem problem;
    if (value_text(config, key_names[kind]) &&
        !principal_key_read(diags->arena, config, kind, &key, &problem))
        diag_invalid(diags, at, problem.attribute, "%s", problem.detail);
}

static void validate_companion(const struct value *config, const char *name, enum key_kind kind,
                               const struct path *at, struct diags *diags)
{
    if (value_text(config, name) && !principal_key_given(config, kind))
        diag_invalid(diags, at, name, "%s can only be set together with %s.", name,
                     key_names[kind]);
}

static void validate_key(const struct value *config, const struct path *at, struct diags *diags)
{
    /* An unknown key may yet turn out null, so it can be the one key but not a second. */
    struct text_list known = {0};
    bool any = false;
    for (enum key_kind kind = 0; kind < KEY_KIND_COUNT; kind++) {
        if (!principal_key_given(config, kind))
            continue;
        any = true;
        if (value_is_known(value_get(config, key_names[kind])))
            text_list_add(diags->arena, &known, key_names[kind]);
        validate_key_form(config, kind, at, diags);
    }
    if (!any)
        diag_error(diags, at, "Missing key",
                   "Set exactly one of resource_id, client_id, principal_id, user_principal_name, "
                   "display_name and caller = true.");
    if (known.count > 1)
        diag_error(diags, path_name(diags->arena, at, known.items[1]), "More than one key",
                   "Set only one of %s.", text_join(diags->arena, known, " and "));
    validate_companion(config, "identity", KEY_RESOURCE_ID, at, diags);
    validate_companion(config, "principal_type", KEY_DISPLAY_NAME, at, diags);
}

static const struct attribute attributes[] = {
    {.name = "resource_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_REPLACES,
     .doc = "Key: the ID of a user-assigned identity, or of any ARM resource that has an identity. "
            "It needs no Graph permission."},
    {.name = "identity",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_REPLACES,
     .validate = validate_not_blank,
     .doc = "Picks among the identities of `resource_id`: `system`, `kubelet`, the name of an AKS "
            "add-on such as `azureKeyvaultSecretsProvider`, or a user-assigned identity's ID. The "
            "default is the system identity, or else the only user-assigned one."},
    {.name = "client_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_COMPUTED | ATTR_REPLACES,
     .doc = "Key: an application's client ID, which finds its service principal. As an attribute "
            "it is null for users and groups, and for a system identity if Graph may not be read."},
    {.name = "principal_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_COMPUTED | ATTR_REPLACES,
     .doc = "The principal's object ID, for role assignments. As a key it finds that service "
            "principal, user or group."},
    {.name = "user_principal_name",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_REPLACES,
     .doc = "Key: a user's principal name. A guest's looks like "
            "`name_example.org#EXT#@tenant.onmicrosoft.com`."},
    {.name = "display_name",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_COMPUTED | ATTR_REPLACES,
     .doc = "Key: the name of exactly one service principal, user or group. As an attribute it is "
            "null if Graph may not be read."},
    {.name = "principal_type",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_COMPUTED | ATTR_REPLACES,
     .validate = validate_principal_type,
     .doc = "`ServicePrincipal`, `User` or `Group`, as `azurerm_role_assignment` spells it. Set it "
            "beside `display_name` to search that type alone."},
    {.name = "caller",
     .type = TYPE_BOOL,
     .flags = ATTR_OPTIONAL | ATTR_REPLACES,
     .doc =
         "Key: `true` finds whoever runs Terraform, like `azurerm_client_config` but never "
         "deferred. It needs no Graph permission. Plan and apply must run as the same identity."},
    {.name = "triggers",
     .type = TYPE_STRING_MAP,
     .flags = ATTR_OPTIONAL | ATTR_REPLACES,
     .doc = "Values that change when the principal does. Pass the principal's ID here if it can be "
            "replaced under a key that stays known, such as a hand-built ID or a display name."},
    {.name = "defer_completion",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .validate = validate_duration,
     .doc = "How long a create holds after the principal has replicated, such as `30s`."},
    {.name = "timeout",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .validate = validate_timeout,
     .doc = "How long a create waits for the principal, and a plan for replicas that disagree. "
            "The default is `5m`."},
    {.name = "id",
     .type = TYPE_STRING,
     .flags = ATTR_COMPUTED,
     .doc = "The principal's object ID, in lower case."},
    {.name = "tenant_id",
     .type = TYPE_STRING,
     .flags = ATTR_COMPUTED,
     .doc = "The principal's tenant."},
    {.name = "login_tenant_id",
     .type = TYPE_STRING,
     .flags = ATTR_COMPUTED,
     .doc = "The tenant that the provider was signed in to. A refresh from any other is an error. "
            "It differs from `tenant_id` only in a subscription delegated by Azure Lighthouse."},
    {.name = "found_by",
     .type = TYPE_STRING,
     .flags = ATTR_COMPUTED,
     .doc = "The name of the key. It is null after an import by object ID."},
    {0},
};

const struct schema stable_principal_schema = {
    .name = "stable_principal",
    .block = {.attributes = attributes, .validate = validate_key},
    .doc = "A principal's IDs, known at plan time even inside a module with `depends_on`, and "
           "checked again at every refresh. A create completes once the principal has "
           "replicated.\n\n"
           "Set exactly one key: `resource_id`, `client_id`, `principal_id`, "
           "`user_principal_name`, `display_name` or `caller`. Also set `provider = propagation`, "
           "because the type's prefix is not the provider's name. The "
           "[guide](../guides/stable-principal.md) lists what happens in each situation.",
};
