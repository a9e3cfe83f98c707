#include "client/principal/key.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#define GUID "0f8fad5b-d9cb-469f-a165-70867728950e"
#define GROUP "/subscriptions/" GUID "/resourceGroups/rg/providers/"
#define CLUSTER GROUP "Microsoft.ContainerService/managedClusters/aks"
#define IDENTITY GROUP "Microsoft.ManagedIdentity/userAssignedIdentities/app"

static bool toss(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 31;
}

static const char *respell(struct arena *arena, const char *id, uint32_t *seed)
{
    char *text = text_copy(arena, id + (*id == '/' && toss(seed)));
    for (char *each = text; *each; each++)
        *each = (char)(toss(seed) ? toupper(*each) : tolower(*each));
    const char *before = toss(seed) ? " " : "";
    const char *slash = *id == '/' && toss(seed) ? "/" : "";
    return text_format(arena, "%s%s%s%s", before, text, slash, toss(seed) ? "\r\n" : "");
}

static void every_spelling_of_an_import_id_gives_one_key(void **state)
{
    (void)state;
    static const struct {
        const char *id;
        enum key_kind kind;
        const char *text, *identity;
    } cases[] = {
        {GUID, KEY_PRINCIPAL_ID, GUID},
        {"/servicePrincipals/" GUID, KEY_PRINCIPAL_ID, GUID},
        {"/groups/{" GUID "}", KEY_PRINCIPAL_ID, GUID},
        {"/users/a_b.org#EXT#@c.org", KEY_USER_PRINCIPAL_NAME, "a_b.org#EXT#@c.org"},
        {IDENTITY, KEY_RESOURCE_ID, IDENTITY},
        {CLUSTER "|" IDENTITY, KEY_RESOURCE_ID, CLUSTER, IDENTITY},
    };
    uint32_t seed = 1;
    for (size_t round = 0; round < 3000; round++) {
        SCOPED_ARENA(arena);
        size_t i = round % ARRAY_LENGTH(cases);
        enum key_kind kind;
        const struct value *arguments =
            principal_key_import(&arena, respell(&arena, cases[i].id, &seed), &kind);
        assert_non_null(arguments);
        assert_int_equal(kind, cases[i].kind);

        struct principal_key key;
        struct key_problem problem;
        assert_true(principal_key_read(&arena, arguments, kind, &key, &problem));
        assert_true(text_equal_fold(key.text, cases[i].text));
        assert_true(key.identity == cases[i].identity ||
                    text_equal_fold(key.identity, cases[i].identity));
    }
}

static void other_import_ids_are_refused(void **state)
{
    (void)state;
    static const char *const ids[] = {
        "",
        "/",
        "|",
        "ada",
        "/users",
        "/groups/",
        "/groups/admins",
        "/users/..",
        ("/applications/" GUID),
        (CLUSTER "|"),
        (CLUSTER "|a|b"),
        (CLUSTER "|" CLUSTER),
        (IDENTITY "|system"),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(ids); i++) {
        SCOPED_ARENA(arena);
        enum key_kind kind;
        struct principal_key key;
        struct key_problem problem;
        const struct value *arguments = principal_key_import(&arena, ids[i], &kind);
        if (arguments && principal_key_read(&arena, arguments, kind, &key, &problem))
            fail_msg("accepted \"%s\"", ids[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_an_import_id_gives_one_key),
        cmocka_unit_test(other_import_ids_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
