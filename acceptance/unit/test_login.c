#include "base/duration.h"
#include "base/encoding.h"
#include "client/auth/aadsts.h"
#include "client/auth/claims.h"
#include "client/auth/exchange.h"
#include "client/auth/managed_identity.h"
#include "client/settings.h"
#include "schema/schema.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define GUID "0a1b2c3d-0000-4000-8000-00000000000f"

static const cJSON *parse(struct arena *arena, const char *text)
{
    return json_parse(arena, text, strlen(text));
}

static struct token described(struct arena *arena, const char *payload)
{
    struct grant grant = {
        .text = text_format(arena, "e30.%s.c2ln",
                            base64_encode(arena, payload, strlen(payload), BASE64_URL)),
        .may_be_delegated = true,
    };
    return claims_describe(arena, &grant);
}

static void claims_name_the_caller(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    struct token token =
        described(&arena, "{\"oid\":\"0A1B2C3D-0000-4000-8000-00000000000F\",\"azp\":\"" GUID
                          "\",\"tid\":7}");
    assert_string_equal(token.object_id, GUID);
    assert_string_equal(token.client_id, GUID);
    assert_null(token.tenant_id);
    assert_false(token.delegated);
    assert_true(described(&arena, "{\"scp\":\"User.Read\"}").delegated);
    assert_true(described(&arena, "{\"idtyp\":\"user\"}").delegated);
    assert_true(described(&arena, "unreadable").delegated);
    assert_true(claims_have_role(parse(&arena, "{\"roles\":[7,\"A.b\"]}"), "a.B"));
    assert_false(claims_have_role(parse(&arena, "{\"roles\":{\"x\":\"A.b\"}}"), "A.b"));
}

/* Of a reply that is dated 1,000 seconds after the epoch. -1 if it holds no token. */
static int64_t lifetime_ms(const char *token, const char *fields)
{
    SCOPED_ARENA(arena);
    struct http_reply reply = {0};
    text_list_add(&arena, &reply.headers, "Date: Thu, 01 Jan 1970 00:16:40 GMT");
    const cJSON *json = parse(&arena, text_format(&arena, "{\"token\":\"%s\"%s}", token, fields));
    struct grant grant;
    return grant_read(&arena, json, "token", &reply, &grant) ? grant.lifetime_ms : -1;
}

static void lifetimes_do_not_depend_on_this_machines_clock(void **state)
{
    (void)state;
    assert_int_equal(lifetime_ms("t", ",\"expires_in\":60,\"expires_on\":1"), SECONDS(60));
    assert_int_equal(lifetime_ms("t", ",\"expires_in\":\"60\""), SECONDS(60));
    assert_int_equal(lifetime_ms("t", ",\"expires_on\":\"1300\""), SECONDS(300));
    assert_int_equal(lifetime_ms("e30.eyJleHAiOjExMDB9.c2ln", ""), SECONDS(100)); /* exp 1100 */
    assert_int_equal(lifetime_ms("t", ",\"expires_on\":\"09/14/2017 00:00:00\""), MINUTES(10));
    assert_int_equal(lifetime_ms("t", ",\"expires_in\":-1e300"), 0);
    assert_int_equal(lifetime_ms("t", ",\"expires_in\":1e300"), MINUTES(24 * 60));
    assert_int_equal(lifetime_ms("", ""), -1);
    assert_int_equal(lifetime_ms("t\\r\\nHost: other", ""), -1);
}

static enum answer verdict(const char *body)
{
    SCOPED_ARENA(arena);
    int code = aadsts_in_reply(parse(&arena, body));
    return code ? aadsts_judge(&arena, FINDING_YES, code).answer : ANSWER_NONE;
}

static void refusals_are_judged_by_their_number(void **state)
{
    (void)state;
    assert_int_equal(verdict("{\"error_codes\":[700213]}"), ANSWER_NOT_YET);
    assert_int_equal(verdict("{\"error_description\":\"AADSTS7000215: no\"}"), ANSWER_NOT_YET);
    assert_int_equal(verdict("{\"error_codes\":[53003]}"), ANSWER_NEVER);
    assert_int_equal(verdict("{\"error_codes\":[4242]}"), ANSWER_NEVER);
    assert_int_equal(verdict("{\"error_codes\":[50196]}"), ANSWER_NONE);
    assert_int_equal(verdict("{\"error\":\"temporarily_unavailable\",\"error_codes\":[4242]}"),
                     ANSWER_NONE);
    assert_int_equal(verdict("{\"error_codes\":[1e99],\"error_description\":7}"), ANSWER_NONE);
}

static void a_tenant_cannot_change_a_path_or_pass_for_an_option(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    assert_string_equal(tenant_parse(&arena, " Contoso.Example\r\n"), "contoso.example");
    assert_string_equal(tenant_parse(&arena, "{" GUID "}"), GUID);
    const char *const refused[] = {NULL, "", "..", "a/b", "a?b", "a b", "--debug", "a&b"};
    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
        assert_null(tenant_parse(&arena, refused[i]));
}

static void the_managed_identity_endpoint_is_picked_by_the_platform(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    struct managed_identity_settings settings = {.app_service_endpoint = "http://localhost:1/msi"};
    struct http_request request = managed_identity_request(&arena, &settings, "https://r");
    assert_true(request.bypass_proxy);
    assert_string_equal(request.url, "http://169.254.169.254/metadata/identity/oauth2/token"
                                     "?api-version=2018-02-01&resource=https%3A%2F%2Fr");

    settings.app_service_header = "h";
    request = managed_identity_request(&arena, &settings, "r");
    assert_string_equal(request.url, "http://localhost:1/msi?api-version=2019-08-01&resource=r");
    assert_string_equal(request.headers.items[0], "X-IDENTITY-HEADER: h");

    settings.endpoint = "http://localhost:2/t?api-version=7";
    settings.client_id = "a&b";
    request = managed_identity_request(&arena, &settings, "r");
    assert_string_equal(request.url,
                        "http://localhost:2/t?api-version=7&resource=r&client_id=a%26b");
    assert_int_equal(request.headers.count, 1);
}

static void each_argument_in_use_has_a_variable(void **state)
{
    (void)state;
    FOR_EACH_ATTRIBUTE(attribute, &provider_schema.block) {
        if (strstr(attribute->doc, "It has no effect"))
            continue;
        const char *variable = setting_variables(attribute->name)[0];
        assert_true(text_starts_fold(variable, "ARM_"));
        assert_true(text_starts_fold(variable + strlen("ARM_"), attribute->name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claims_name_the_caller),
        cmocka_unit_test(lifetimes_do_not_depend_on_this_machines_clock),
        cmocka_unit_test(refusals_are_judged_by_their_number),
        cmocka_unit_test(a_tenant_cannot_change_a_path_or_pass_for_an_option),
        cmocka_unit_test(the_managed_identity_endpoint_is_picked_by_the_platform),
        cmocka_unit_test(each_argument_in_use_has_a_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
