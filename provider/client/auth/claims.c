#include "client/auth/claims.h"

#include "base/encoding.h"

const cJSON *claims_parse(struct arena *arena, const char *token)
{
    struct text_list parts = text_split(arena, token, '.');
    if (parts.count != 3)
        return NULL;
    size_t size;
    const unsigned char *payload = base64_decode(arena, parts.items[1], &size);
    const cJSON *claims = payload ? json_parse(arena, (const char *)payload, size) : NULL;
    return cJSON_IsObject(claims) ? claims : NULL;
}

static const char *guid_claim(struct arena *arena, const cJSON *claims, const char *name,
                              const char *otherwise)
{
    const char *guid = guid_parse(arena, json_text(claims, name));
    return guid ? guid : guid_parse(arena, otherwise);
}

struct token claims_describe(struct arena *arena, const struct grant *grant)
{
    const cJSON *claims = claims_parse(arena, grant->text);
    bool of_user = json_text(claims, "scp") || text_equal_fold(json_text(claims, "idtyp"), "user");
    const char *authorized_party = guid_claim(arena, claims, "azp", grant->client_id);
    return (struct token){
        .text = grant->text,
        .object_id = guid_claim(arena, claims, "oid", NULL),
        .tenant_id = guid_claim(arena, claims, "tid", grant->tenant_id),
        .client_id = guid_claim(arena, claims, "appid", authorized_party),
        .delegated = claims ? of_user : grant->may_be_delegated,
    };
}

bool claims_have_role(const cJSON *claims, const char *role)
{
    const cJSON *roles = json_at(claims, "roles");
    for (const cJSON *held = cJSON_IsArray(roles) ? roles->child : NULL; held; held = held->next)
        if (text_equal_fold(cJSON_GetStringValue(held), role))
            return true;
    return false;
}
