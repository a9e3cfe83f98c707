/* What the checks conclude from a reply: permissions, properties and refusals. */
#include "client/checks/actions.h"
#include "client/checks/containment.h"
#include "client/checks/data_plane.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define OWNER "[{'actions':['*']}]"
#define CONTRIBUTOR "[{'actions':['*'],'notActions':['Auth/*/write']}]"
#define READER "[{'actions':['*/read']}]"

/* Single quotes stand for double ones. */
static const cJSON *json(struct arena *arena, const char *text)
{
    text = text_replace(arena, text, '\'', "\"");
    const cJSON *parsed = json_parse(arena, text, strlen(text));
    assert_non_null(parsed);
    return parsed;
}

struct verdict {
    const char *held, *wanted;
    bool holds;
};

static void wildcards_and_exclusions_are_honoured(void **state)
{
    (void)state;
    static const struct verdict cases[] = {
        {READER, "Net/vnets/subnets/READ", true},
        {READER, "Net/vnets/read/action", false},
        {READER, "Net/*/read", true},
        {READER, "Net/*", false},
        {CONTRIBUTOR, "Auth/roles/write", false},
        {CONTRIBUTOR, "Auth/roles/read", true},
        {CONTRIBUTOR, "Net/*", true},
        {CONTRIBUTOR, "*/read", true},
        {CONTRIBUTOR, "Auth/*", false},
        {CONTRIBUTOR, "*/roles/write", false},
        {"[{'actions':['*'],'notActions':['a/b']},{'actions':['a/b']}]", "a/b", true},
        {"[{'actions':[],'dataActions':['*']}]", "a/b", false},
        {"[]", "a/b", false},
    };
    SCOPED_ARENA(arena);
    for (const struct verdict *it = cases; it < cases + ARRAY_LENGTH(cases); it++)
        if (actions_allow(json(&arena, it->held), ACTION_CONTROL, it->wanted) != it->holds)
            fail_msg("%s for %s", it->held, it->wanted);
    assert_false(actions_allow(json(&arena, OWNER), ACTION_DATA, "a/b"));
}

static void a_role_is_covered_by_itself_and_by_wider_ones(void **state)
{
    (void)state;
    static const struct verdict cases[] = {
        {CONTRIBUTOR, CONTRIBUTOR, true}, {OWNER, CONTRIBUTOR, true},
        {CONTRIBUTOR, READER, true},      {CONTRIBUTOR, OWNER, false},
        {READER, CONTRIBUTOR, false},     {OWNER, "[{'dataActions':['a/b']}]", false},
    };
    SCOPED_ARENA(arena);
    for (const struct verdict *it = cases; it < cases + ARRAY_LENGTH(cases); it++)
        if (actions_cover(json(&arena, it->held), json(&arena, it->wanted)) != it->holds)
            fail_msg("%s for %s", it->held, it->wanted);
}

static void the_slowest_service_sets_the_margin(void **state)
{
    (void)state;
    const char *actions[] = {"microsoft.keyvault/a", "Microsoft.Storage/a", "Microsoft.EventHub/a"};
    assert_int_equal(actions_margin((struct text_list){actions, 0}), MARGIN_ROLE_OTHER);
    assert_int_equal(actions_margin((struct text_list){actions, 1}), MARGIN_ROLE_VAULT);
    assert_int_equal(actions_margin((struct text_list){actions, 2}), MARGIN_ROLE_OTHER);
    assert_int_equal(actions_margin((struct text_list){actions, 3}), MARGIN_ROLE_MESSAGING);
}

static void containment_ignores_order_case_and_extras(void **state)
{
    (void)state;
    static const struct verdict cases[] = {
        {"{'a':[1,'X',{'b':2,'c':3}],'d':0}", "{'A':[{'c':3},'x',1.0]}", true},
        {"{'a':[{'b':2},{'c':3}]}", "{'a':[{'b':2,'c':3}]}", false},
        {"{'a':['c','B','a']}", "{'a':['A','b','C','a']}", true},
        {"{'a':['c','a',['b']]}", "{'a':['a','b']}", false},
        {"{'a':[1,2,3]}", "{'a':[2,1,3,3,2]}", true},
        {"{'a':[1,2,3]}", "{'a':[2,4]}", false},
        {"{'a':[]}", "{'a':[null]}", false},
        {"{'a':[]}", "{'a':[]}", true},
        {"{'a':[1]}", "{'a':{'b':null}}", false},
        {"{'a':'1'}", "{'a':1}", false},
        {"{'a':false}", "{'a':true}", false},
        {"{'a':false}", "{'a':null}", false},
        {"{'b':1}", "{'a':null}", true},
        {"{'b':1}", "{'a':''}", false},
        {"{'b':1}", "{'a':[]}", false},
        {"{'a':[]}", "{'a':{}}", false},
    };
    SCOPED_ARENA(arena);
    for (const struct verdict *it = cases; it < cases + ARRAY_LENGTH(cases); it++)
        if (!containment_lacking(&arena, json(&arena, it->held), json(&arena, it->wanted)) !=
            it->holds)
            fail_msg("%s for %s", it->held, it->wanted);
}

static void a_host_that_does_not_resolve_is_neither_there_nor_gone(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    struct azure_reply reply = {.finding.answer = ANSWER_NONE,
                                .http = {.failure = HTTP_UNRESOLVED, .body = ""}};
    data_judge(&arena, &reply, SERVICE_VAULT, "a role");
    assert_int_equal(reply.finding.answer, ANSWER_NOT_YET);
    assert_false(reply.finding.missing);
    assert_int_equal(data_obstacle(&reply), OBSTACLE_NETWORK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wildcards_and_exclusions_are_honoured),
        cmocka_unit_test(a_role_is_covered_by_itself_and_by_wider_ones),
        cmocka_unit_test(the_slowest_service_sets_the_margin),
        cmocka_unit_test(containment_ignores_order_case_and_extras),
        cmocka_unit_test(a_host_that_does_not_resolve_is_neither_there_nor_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
