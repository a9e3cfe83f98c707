#include "client/checks/ids.h"

#include "base/limits.h"
#include "client/checks/kind.h"

#include <string.h>

/* The first kind that knows the form has it. */
static id_kind *const kinds[] = {
    /* Microsoft Graph */
    bare_guid_kind,
    directory_object_kind,
    credential_kind,
    membership_kind,
    /* Resource Manager */
    role_definition_kind,
    role_assignment_kind,
    access_policy_kind,
    identity_kind,
    arm_resource_kind,
    /* Data planes */
    vault_kind,
    storage_kind,
    app_config_kind,
    registry_kind,
};

static const char accepted_forms[] =
    "The forms accepted are: a GUID; /servicePrincipals/GUID, /applications/GUID, /groups/GUID, "
    "/users/GUID, /directory/administrativeUnits/GUID, /oauth2PermissionGrants/ID or "
    "/servicePrincipals/GUID/appRoleAssignedTo/ID; GUID/password/GUID, GUID/certificate/GUID, "
    "GUID/federatedIdentityCredential/GUID or GUID/member/GUID; a Resource Manager ID, which "
    "starts with /subscriptions/ or /providers/; and a Key Vault, Storage, App Configuration or "
    "Container Registry URL.";

static bool starts_as_arm_id(const struct id_text *id)
{
    return text_equal_fold(id->parts.items[0], "subscriptions") ||
           text_equal_fold(id->parts.items[0], "providers");
}

static const char *explain_unknown_form(struct arena *arena, const struct id_text *id)
{
    const char *cause = "This is not an ID that can be checked.";
    struct arm_id unused;
    if (strchr(id->text, '|'))
        cause = "IDs joined by a bar name a link that exists only in Terraform. Use a properties "
                "block on the resource that holds the link.";
    else if (starts_as_arm_id(id))
        cause = arm_id_parse(arena, id->text, &unused);
    else if (strstr(id->text, "://"))
        cause = "This URL is not one of a service that can be checked. Use an http block for it.";
    return text_format(arena, "%s %s", cause, accepted_forms);
}

struct id_check *id_check_new(struct arena *arena, const char *text, const char **problem)
{
    *problem = NULL;
    struct id_text id = {.text = text_trim(arena, text)};
    if (text_is_empty(id.text)) {
        *problem = text_format(arena, "The ID is empty. %s", accepted_forms);
        return NULL;
    }
    if (strlen(id.text) > LIMIT_ID_BYTES) {
        *problem =
            text_format(arena, "The ID is longer than the limit of %d bytes.", LIMIT_ID_BYTES);
        return NULL;
    }
    id.parts = text_split(arena, id.text + strspn(id.text, "/"), '/');
    while (id.parts.count > 1 && text_is_empty(id.parts.items[id.parts.count - 1]))
        id.parts.count--;
    struct arm_id arm;
    if (starts_as_arm_id(&id) && !arm_id_parse(arena, id.text, &arm))
        id.arm = &arm;

    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
        struct id_check *check = kinds[i](arena, &id, problem);
        if (check || *problem)
            return check;
    }
    *problem = explain_unknown_form(arena, &id);
    return NULL;
}

struct absence {
    struct check check;
    const struct id_check *object;
};

static struct observation observe_absence(struct probe *probe, const struct check *check)
{
    const struct id_check *object = ((const struct absence *)check)->object;
    struct finding found =
        (object->read_trace ? object->read_trace : object->read)(probe, object).finding;
    if (found.missing)
        found = finding_revise(found, ANSWER_YES, "it is gone", NULL);
    else if (found.answer == ANSWER_YES)
        found = finding_revise(found, ANSWER_NOT_YET, "it is still there",
                               "Check that it is deleted before this wait starts, and that nothing "
                               "creates it again.");
    return (struct observation){.finding = found};
}

struct check *check_from_id(struct arena *arena, const char *id, enum id_goal goal,
                            const char **problem)
{
    struct id_check *object = id_check_new(arena, id, problem);
    if (!object)
        return NULL;
    if (goal == ID_READABLE) {
        object->check.observe = id_observe_record;
        object->check.once = false;
    }
    if (goal != ID_ABSENT)
        return &object->check;

    struct absence *absence = ARENA_NEW(arena, struct absence);
    absence->object = object;
    absence->check = (struct check){
        .observe = observe_absence,
        .name = text_format(arena, "absence of %s", object->check.name),
        .pace = object->check.pace,
    };
    return &absence->check;
}
