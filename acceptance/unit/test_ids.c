/* The forms of ID, their spellings, and what they may never do to a request. */
#include "base/limits.h"
#include "client/checks/ids.h"
#include "client/checks/kind.h"
#include "client/url.h"

#include <ctype.h>
#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define G "0a1b2c3d-4e5f-6a7b-8c9d-0e1f2a3b4c5d"
#define SUB "/subscriptions/" G
#define RG SUB "/resourceGroups/rg"
#define VAULT RG "/providers/Microsoft.KeyVault/vaults/v"
#define ROLE "/providers/Microsoft.Authorization/roleDefinitions/" G

static const char *const forms[] = {
    G,
    "/servicePrincipals/" G,
    "/applications/" G,
    "/groups/" G,
    "/users/" G,
    "/directory/administrativeUnits/" G,
    "/oauth2PermissionGrants/aB_c-1",
    "/servicePrincipals/" G "/appRoleAssignedTo/aB_c-1",
    G "/password/" G,
    G "/certificate/" G,
    G "/federatedIdentityCredential/" G,
    G "/member/" G,
    SUB,
    RG,
    SUB "/providers/Microsoft.Network",
    VAULT,
    ROLE,
    SUB ROLE,
    SUB ROLE "|" RG,
    VAULT "/providers/Microsoft.Authorization/roleAssignments/" G,
    VAULT "/objectId/" G,
    VAULT "/objectId/" G "/applicationId/" G,
    RG "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/i",
    "/providers/Microsoft.Management/managementGroups/m",
    "https://v.vault.azure.net",
    "https://v.vault.sim.test/secrets/s/0123",
    "https://a.blob.core.windows.net/c/d/e%20f",
    "https://a.dfs.core.chinacloudapi.cn/c",
    "https://a.queue.core.windows.net/q",
    "https://a.table.core.windows.net/Tables('t')",
    "https://s.azconfig.io",
    "r.azurecr.io",
};

static uint32_t draw(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

static const char *name_of(struct arena *arena, const char *id)
{
    const char *problem = NULL;
    const struct check *check = check_from_id(arena, id, ID_PRESENT, &problem);
    if (!check)
        fail_msg("%s: %s", id, problem);
    return check ? check->name : NULL;
}

static const char *respell(struct arena *arena, const char *id, uint64_t *seed)
{
    struct text_list parts = text_split(arena, id + (id[0] == '/' && draw(seed, 2)), '/');
    for (size_t i = 0; i < parts.count; i++)
        if (text_equal(parts.items[i], G) && draw(seed, 2))
            parts.items[i] = "{" G "}";
    char *text = text_join(arena, parts, "/");
    for (char *letter = text; *letter; letter++)
        *letter = (char)(draw(seed, 2) ? toupper(*letter) : tolower(*letter));
    static const char *const blanks[] = {"", " ", "\t", "\r\n"};
    return text_format(arena, "%s%s%s%s", blanks[draw(seed, 4)], text, draw(seed, 2) ? "/" : "",
                       blanks[draw(seed, 4)]);
}

static void spelling_makes_no_difference(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t round = 0; round < 200 * ARRAY_LENGTH(forms); round++) {
        SCOPED_ARENA(arena);
        const char *form = forms[round % ARRAY_LENGTH(forms)];
        const char *spelled = respell(&arena, form, &seed);
        if (!text_equal_fold(name_of(&arena, spelled), name_of(&arena, form)))
            fail_msg("%s is not read as %s", spelled, form);
    }
}

static void an_opaque_id_keeps_its_case(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    assert_string_equal(name_of(&arena, "OAUTH2permissiongrants/aB_c/"),
                        "/oauth2PermissionGrants/aB_c");
}

static void wrong_ids_are_refused_with_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {" ", "empty"},
        {"/", "forms accepted"},
        {"my-app", "forms accepted"},
        {G "/owner/" G, "forms accepted"},
        {"/groups/admins", "a GUID"},
        {"/applications/" G "/appRoles/" G, "properties"},
        {"/oauth2PermissionGrants/..", "forms accepted"},
        {RG "|" RG, "properties"},
        {SUB ROLE "|elsewhere", "after the bar"},
        {"/subscriptions/mine", "GUID must follow"},
        {SUB "/resourceGroups", "no name"},
        {SUB "/resourceGroups//providers/A.B/c/d", "is empty"},
        {SUB "/resourceGroups/..", "\"..\""},
        {SUB "/resourceGroups/%2e%2e", "\"..\""},
        {SUB "/resourceGroups/a%2fb", "cannot hold"},
        {RG "?api-version=hidden", "cannot hold"},
        {RG "/providers/Microsoft.Network", "namespace"},
        {VAULT "/objectId/me", "GUID must follow"},
        {VAULT "/secrets/s/versions/1", "URL"},
        {"http://v.vault.azure.net", "https://"},
        {"https://me:hidden@v.vault.azure.net", "no user name"},
        {"https://a.blob.core.windows.net/c?sig=hidden", "query"},
        {"https://a.blob.core.windows.net/c/a#b", "%23"},
        {"https://a.blob.core.windows.net/c//b", "empty"},
        {"https://v.vault.azure.net/storage/s", "/secrets"},
        {"https://a.queue.core.windows.net/q/messages", "queue itself"},
        {"https://s.azconfig.io/kv/k?label=a&key=hidden", "/kv/KEY"},
        {"r.azurecr.io/app:1", "alone"},
        {"https://example.test/?token=hidden", "http block"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        SCOPED_ARENA(arena);
        const char *problem = NULL;
        if (check_from_id(&arena, cases[i][0], ID_ABSENT, &problem) ||
            !strstr(problem, cases[i][1]) || strstr(problem, "hidden"))
            fail_msg("%s: %s", cases[i][0], problem ? problem : "accepted");
    }
}

static void the_length_limit_is_exact(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    const char *problem = NULL;
    int room = LIMIT_ID_BYTES - (int)strlen(RG);
    assert_non_null(name_of(&arena, text_format(&arena, RG "%0*d", room, 0)));
    assert_null(
        check_from_id(&arena, text_format(&arena, RG "%0*d", room + 1, 0), ID_PRESENT, &problem));
    assert_non_null(strstr(problem, "limit"));
}

static const char *damage(struct arena *arena, const char *text, uint64_t *seed)
{
    static const char *const pieces[] = {"/", "..", "/../", "?",  "#", "%", "%2F",      "%00", "\\",
                                         "|", "@",  " ",    "\n", "'", "&", "\xc3\xa9", ""};
    for (uint32_t left = 1 + draw(seed, 3); left > 0; left--) {
        uint32_t length = (uint32_t)strlen(text), at = draw(seed, length + 1);
        text =
            text_format(arena, "%.*s%s%s", (int)at, text, pieces[draw(seed, ARRAY_LENGTH(pieces))],
                        text + at + draw(seed, at < length ? 2 : 1));
    }
    return text;
}

static void no_id_changes_the_shape_of_a_request(void **state)
{
    (void)state;
    uint64_t seed = 2;
    int accepted = 0;
    for (size_t round = 0; round < 20000; round++) {
        SCOPED_ARENA(arena);
        const char *text = damage(&arena, forms[round % ARRAY_LENGTH(forms)], &seed), *problem;
        const struct check *check = check_from_id(&arena, text, ID_PRESENT, &problem);
        assert_true(check ? !strpbrk(check->name, "?\n") : !text_is_empty(problem));

        struct arm_id id, again;
        struct url url;
        if (arm_id_parse(&arena, text, &id))
            continue;
        accepted++;
        assert_true(url_parse(&arena, text_format(&arena, "https://arm.test%s", id.path), &url));
        assert_string_equal(url.host, "arm.test");
        assert_string_equal(url.path, id.path);
        assert_null(url.query);
        assert_int_equal(text_split(&arena, id.path, '/').count, id.segments.count + 1);
        assert_null(arm_id_parse(&arena, id.path, &again));
        assert_string_equal(again.text, id.text);
    }
    assert_true(accepted > 100);
}

static void types_are_read_from_the_last_namespace(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {SUB, ARM_TYPE_SUBSCRIPTION},
        {SUB "/resourceGroups/providers", ARM_TYPE_RESOURCE_GROUP},
        {VAULT "/secrets/providers", ARM_TYPE_VAULT "/secrets"},
        {VAULT ROLE, ARM_TYPE_ROLE_DEFINITION},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        SCOPED_ARENA(arena);
        struct arm_id id;
        assert_null(arm_id_parse(&arena, cases[i][0], &id));
        assert_string_equal(id.type, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spelling_makes_no_difference),
        cmocka_unit_test(an_opaque_id_keeps_its_case),
        cmocka_unit_test(wrong_ids_are_refused_with_their_cause),
        cmocka_unit_test(the_length_limit_is_exact),
        cmocka_unit_test(no_id_changes_the_shape_of_a_request),
        cmocka_unit_test(types_are_read_from_the_last_namespace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
