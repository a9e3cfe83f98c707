/* What login services send, and the claims of tokens. The first line of the input names a login,
 * and each further line is a reply (script.h). Every line is also read as a token's claims. */
#include "acceptance/fuzz/fuzz.h"
#include "acceptance/fuzz/script.h"
#include "base/encoding.h"
#include "client/auth/claims.h"

#include <string.h>

#define PIPELINE                                                                                   \
    "\"use_oidc\":true,\"oidc_request_url\":\"https://pipeline.test/token\","                      \
    "\"oidc_request_token\":\"" SCRIPT_SECRET "\""

static const struct {
    const char *name, *settings;
} logins[] = {
    {"secret", SCRIPT_SECRET_LOGIN},
    {"metadata", SCRIPT_SECRET_LOGIN ",\"metadata_host\":\"cloud.test\""},
    {"github", PIPELINE},
    {"devops", PIPELINE ",\"ado_pipeline_service_connection_id\":\"" SCRIPT_GUID "\""},
    {"identity", "\"use_msi\":true,\"msi_endpoint\":\"http://identity.test/token\""},
    {"cli", "\"use_cli\":true"},
};

static void check_token(struct arena *arena, struct token token)
{
    REQUIRE(!text_is_empty(token.text) && !strpbrk(token.text, " \r\n"));
    const char *guids[] = {token.object_id, token.tenant_id, token.client_id};
    for (size_t i = 0; i < ARRAY_LENGTH(guids); i++)
        REQUIRE(!guids[i] || text_equal(guids[i], guid_parse(arena, guids[i])));
}

static void check_claims(struct arena *arena, const char *line)
{
    const char *token =
        text_format(arena, "e30.%s.c2ln", base64_encode(arena, line, strlen(line), BASE64_URL));
    const cJSON *claims = claims_parse(arena, token);
    REQUIRE(!claims == !cJSON_IsObject(json_parse(arena, line, strlen(line))));
    REQUIRE(!claims_have_role(claims, "Reader") || cJSON_IsArray(json_at(claims, "roles")));
    check_token(arena, claims_describe(arena, &(struct grant){.text = token}));

    claims = claims_parse(arena, line);
    REQUIRE(!claims || cJSON_IsObject(claims));
}

static void log_in(struct arena *arena, const char *settings, struct text_list replies)
{
    struct script script = {.replies = replies};
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    struct probe probe = {script_start(arena, &script, settings), context, arena};
    struct token token = {0};
    struct finding finding = token_get(&probe, "https://graph.microsoft.com", &token);
    script_check_finding(arena, finding);
    REQUIRE(script.used > 0 && !finding.missing);
    if (finding.answer == ANSWER_YES) {
        REQUIRE(script.gave_success);
        check_token(arena, token);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED_ARENA(arena);
    struct text_list lines = text_split(&arena, text_copy_bytes(&arena, bytes, size), '\n');
    for (size_t i = 0; i < lines.count; i++)
        check_claims(&arena, lines.items[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(logins) && lines.count > 1; i++)
        if (text_equal(lines.items[0], logins[i].name))
            log_in(&arena, logins[i].settings,
                   (struct text_list){lines.items + 1, lines.count - 1});
    return 0;
}
