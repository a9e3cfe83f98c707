/* Azure's replies, through the judging code and the checks. The first line of the input is a kind
 * of check and an ID, and each further line is a reply (script.h). */
#include "acceptance/fuzz/fuzz.h"
#include "acceptance/fuzz/script.h"
#include "base/encoding.h"
#include "client/checks/ids.h"
#include "client/checks/permission.h"
#include "client/checks/properties.h"
#include "client/principal/lookup.h"

#include <string.h>

static const struct check *read_block(struct arena *arena, check_reader *read, const char *id)
{
    struct value *actions = value_list(arena);
    value_add(arena, actions, NULL, value_string(arena, "Microsoft.Network/virtualNetworks/read"));
    struct value *pointers = value_list(arena);
    value_add(arena, pointers, NULL, value_string(arena, "/tags/0"));

    struct value *block = value_map(arena);
    value_add(arena, block, "scope", value_string(arena, id));
    value_add(arena, block, "actions", actions);
    value_add(arena, block, "id", value_string(arena, id));
    value_add(arena, block, "contains", value_string(arena, "{\"tags\":[\"a\",{\"b\":1}]}"));
    value_add(arena, block, "present", pointers);
    struct diags diags = {.arena = arena};
    const struct check *check = read(arena, block, NULL, &diags);
    return diags.count ? NULL : check;
}

static const struct check *read_principal(struct arena *arena, const char *id)
{
    enum key_kind kind;
    struct value *arguments = principal_key_import(arena, id, &kind);
    if (!arguments) {
        kind = guid_parse(arena, id) ? KEY_CLIENT_ID : KEY_DISPLAY_NAME;
        arguments = value_map(arena);
        value_add(arena, arguments, key_names[kind], value_string(arena, id));
    }
    struct principal_key *key = ARENA_NEW(arena, struct principal_key);
    struct key_problem problem;
    return principal_key_read(arena, arguments, kind, key, &problem) ? principal_check(arena, key)
                                                                     : NULL;
}

static const struct check *read_check(struct arena *arena, const char *line)
{
    const char *id = strchr(line, ' ');
    const char *problem = NULL;
    if (!id || !fuzz_is_one_line(arena, ++id))
        return NULL;
    if (text_starts_fold(line, "permission"))
        return read_block(arena, permission_check_read, id);
    if (text_starts_fold(line, "properties"))
        return read_block(arena, properties_check_read, id);
    if (text_starts_fold(line, "principal"))
        return read_principal(arena, id);
    return check_from_id(arena, id, *line == 'a' ? ID_ABSENT : ID_PRESENT, &problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED_ARENA(arena);
    struct text_list lines = text_split(&arena, text_copy_bytes(&arena, bytes, size), '\n');
    const struct check *check = read_check(&arena, lines.items[0]);
    if (!check || lines.count < 2)
        return 0;

    struct script script = {.replies = {lines.items + 1, lines.count - 1}, .signed_in = true};
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    struct probe probe = {script_start(&arena, &script, SCRIPT_SECRET_LOGIN), context, &arena};
    bool wants_absence = text_starts_fold(check->name, "absence of ");
    while (check) {
        struct observation seen = check->observe(&probe, check);
        script_check_finding(&arena, seen.finding);
        REQUIRE(!seen.finding.missing || script.gave_success || script.gave_not_found);
        if (seen.finding.answer != ANSWER_YES)
            break;
        REQUIRE(script.gave_success || (wants_absence && script.gave_not_found));
        REQUIRE(seen.birth_ms <= clock_now_ms());
        REQUIRE(!seen.warning || fuzz_is_one_line(&arena, seen.warning));
        REQUIRE(!seen.detail || guid_parse(&arena, value_text(seen.detail, "principal_id")));
        check = seen.then;
    }
    return 0;
}
