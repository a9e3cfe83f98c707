#include "client/principal/key.h"

#include "base/encoding.h"
#include "base/limits.h"

#include <string.h>

const char *const key_names[KEY_KIND_COUNT] = {
    [KEY_RESOURCE_ID] = "resource_id",   [KEY_CLIENT_ID] = "client_id",
    [KEY_PRINCIPAL_ID] = "principal_id", [KEY_USER_PRINCIPAL_NAME] = "user_principal_name",
    [KEY_DISPLAY_NAME] = "display_name", [KEY_CALLER] = "caller",
};

const struct principal_type principal_types[PRINCIPAL_TYPE_COUNT] = {
    [SERVICE_PRINCIPAL] = {"ServicePrincipal", "servicePrincipals",
                           "#microsoft.graph.servicePrincipal"},
    [USER_PRINCIPAL] = {"User", "users", "#microsoft.graph.user"},
    [GROUP_PRINCIPAL] = {"Group", "groups", "#microsoft.graph.group"},
};

const struct principal_type *principal_type_named(const char *name)
{
    for (size_t i = 0; i < PRINCIPAL_TYPE_COUNT; i++)
        if (text_equal(name, principal_types[i].name))
            return &principal_types[i];
    return NULL;
}

bool principal_key_given(const struct value *arguments, enum key_kind kind)
{
    const struct value *value = value_get(arguments, key_names[kind]);
    return value->kind == VALUE_BOOL ? value->boolean : value_is_set(value);
}

/* Each of these returns NULL, or what is wrong. */

static const char *read_text(struct arena *arena, const char *given, struct principal_key *key)
{
    key->text = text_trim(arena, given);
    if (key->text && strlen(key->text) > LIMIT_ID_BYTES)
        return text_format(arena, "It is longer than the limit of %d bytes.", LIMIT_ID_BYTES);
    switch (key->kind) {
    case KEY_RESOURCE_ID: {
        const char *problem = arm_id_parse(arena, given, &key->resource);
        if (problem)
            return text_format(arena,
                               "It must be the ARM ID of an identity, or of a resource that "
                               "has one. %s",
                               problem);
        key->text = key->resource.text;
        return NULL;
    }
    case KEY_CLIENT_ID:
    case KEY_PRINCIPAL_ID:
        key->text = guid_parse(arena, given);
        return key->text ? NULL
                         : "It must be a GUID. With azuread, take client_id or object_id, not id.";
    case KEY_USER_PRINCIPAL_NAME:
        return text_contains_fold(key->text, "@") ? NULL : "It must have the form name@domain.";
    case KEY_DISPLAY_NAME:
        return text_is_empty(key->text) ? "It must not be empty." : NULL;
    default:
        return NULL;
    }
}

static const char *read_identity(struct arena *arena, const char *given, struct principal_key *key)
{
    if (arm_id_is(&key->resource, ARM_TYPE_IDENTITY))
        return "resource_id is itself an identity, so there is nothing to pick. Remove identity.";
    key->identity = text_trim(arena, given);
    if (text_is_empty(key->identity))
        return "It must not be empty.";
    if (!strchr(key->identity, '/'))
        return NULL;
    struct arm_id id;
    if (arm_id_parse(arena, given, &id) || !arm_id_is(&id, ARM_TYPE_IDENTITY))
        return "It must be system, kubelet, the name of an AKS add-on, or the ARM ID of a "
               "user-assigned identity.";
    key->identity = id.text;
    return NULL;
}

bool principal_key_read(struct arena *arena, const struct value *arguments, enum key_kind kind,
                        struct principal_key *key, struct key_problem *problem)
{
    *key = (struct principal_key){.kind = kind};
    if (kind == KEY_DISPLAY_NAME)
        key->type = principal_type_named(value_text(arguments, "principal_type"));
    *problem = (struct key_problem){key_names[kind],
                                    read_text(arena, value_text(arguments, key_names[kind]), key)};
    const char *identity = value_text(arguments, "identity");
    if (!problem->detail && kind == KEY_RESOURCE_ID && identity)
        *problem = (struct key_problem){"identity", read_identity(arena, identity, key)};
    return !problem->detail;
}

/* What follows the collection in a Graph path such as "/groups/GUID", or NULL. */
static const char *graph_path_name(struct arena *arena, const char *id)
{
    struct text_list parts = text_split(arena, id + (*id == '/'), '/');
    bool has_two_parts = parts.count == 2 || (parts.count == 3 && text_is_empty(parts.items[2]));
    for (size_t i = 0; has_two_parts && i < PRINCIPAL_TYPE_COUNT; i++)
        if (text_equal_fold(parts.items[0], principal_types[i].collection))
            return parts.items[1];
    return NULL;
}

struct value *principal_key_import(struct arena *arena, const char *id, enum key_kind *kind)
{
    struct value *arguments = value_map(arena);
    id = text_trim(arena, id);
    const char *text = guid_parse(arena, id) ? id : graph_path_name(arena, id);
    if (text) {
        *kind = strchr(text, '@') ? KEY_USER_PRINCIPAL_NAME : KEY_PRINCIPAL_ID;
    } else {
        struct text_list halves = text_split(arena, id, '|');
        struct arm_id resource;
        if (halves.count == 0 || halves.count > 2 ||
            arm_id_parse(arena, halves.items[0], &resource))
            return NULL;
        *kind = KEY_RESOURCE_ID;
        text = halves.items[0];
        if (halves.count == 2)
            value_put(arena, arguments, "identity", value_string(arena, halves.items[1]));
    }
    value_put(arena, arguments, key_names[*kind], value_string(arena, text));
    return arguments;
}

const char *principal_key_describe(struct arena *arena, const struct principal_key *key)
{
    if (key->kind == KEY_CALLER)
        return "the caller";
    const char *described = text_format(arena, "%s \"%s\"", key_names[key->kind], key->text);
    if (key->identity)
        described = text_format(arena, "%s with identity \"%s\"", described, key->identity);
    return text_printable(arena, described, LIMIT_ID_BYTES);
}
