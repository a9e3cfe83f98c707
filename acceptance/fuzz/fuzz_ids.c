/* IDs as users give them. */
#include "acceptance/fuzz/fuzz.h"
#include "acceptance/fuzz/script.h"
#include "client/arm_id.h"
#include "client/checks/ids.h"
#include "client/principal/key.h"

#include <string.h>

static void check_arm_id(struct arena *arena, const char *text)
{
    struct arm_id id;
    struct arm_id again;
    if (arm_id_parse(arena, text, &id))
        return;
    REQUIRE(id.segments.count % 2 == 0 && !strpbrk(id.path, "?#\\ "));
    REQUIRE(text_split(arena, id.path, '/').count == id.segments.count + 1);
    REQUIRE(!strstr(text_format(arena, "%s/", id.path), "/../"));
    REQUIRE(!arm_id_parse(arena, id.path, &again) && text_equal(id.text, again.text));
}

static void check_import_id(struct arena *arena, const char *text)
{
    enum key_kind kind;
    struct principal_key key;
    struct key_problem problem = {0};
    const struct value *arguments = principal_key_import(arena, text, &kind);
    if (arguments && !principal_key_read(arena, arguments, kind, &key, &problem))
        REQUIRE(problem.attribute && problem.detail);
}

static void check_goal(struct arena *arena, const char *text, enum id_goal goal)
{
    const char *problem = NULL;
    const struct check *check = check_from_id(arena, text, goal, &problem);
    REQUIRE(!check != !problem);
    const struct check *padded =
        check_from_id(arena, text_format(arena, " %s\r\n", text), goal, &problem);
    REQUIRE(!check == !padded);
    if (!check)
        return;
    REQUIRE(text_equal(check->name, padded->name));

    /* The script holds each request that the ID leads to against its rules. */
    struct script script = {.replies = {(const char *[]){"503"}, 1}, .signed_in = true};
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    struct probe probe = {script_start(arena, &script, SCRIPT_SECRET_LOGIN), context, arena};
    struct finding finding = check->observe(&probe, check).finding;
    REQUIRE(finding.answer == ANSWER_NONE || finding.answer == ANSWER_NEVER);
    script_check_finding(arena, finding);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_copy_bytes(&arena, bytes, size);
    if (size > 1000) /* encoded, it could pass the limit on an ID's length */
        return 0;
    check_arm_id(&arena, text);
    check_import_id(&arena, text);
    check_goal(&arena, text, ID_PRESENT);
    check_goal(&arena, text, ID_ABSENT);
    return 0;
}
