#include "base/encoding.h"
#include "client/principal/sources.h"
#include "client/settings.h"

enum { MOST_CANDIDATES_SHOWN = 50 };

static const char *login_tenant(struct probe *probe, const struct token *token)
{
    if (token->tenant_id)
        return token->tenant_id;
    const char *configured =
        guid_parse(probe->arena, setting_text(probe->arena, probe->client, "tenant_id"));
    return configured ? configured : caller_principal_find(probe).principal.login_tenant_id;
}

struct sighting sighting_from(struct probe *probe, const struct azure_reply *reply)
{
    struct sighting seen = {.finding = reply->finding};
    if (reply->http.status != 0)
        seen.principal.login_tenant_id = login_tenant(probe, &reply->token);
    return seen;
}

void sighting_set_ambiguous(struct arena *arena, struct sighting *seen, struct text_list candidates,
                            const char *remedy)
{
    const char *what = text_format(arena, "%zu principals match", candidates.count);
    if (candidates.count > MOST_CANDIDATES_SHOWN) {
        candidates.count = MOST_CANDIDATES_SHOWN;
        candidates.items[candidates.count - 1] = "...";
    }
    seen->principal.id = NULL;
    seen->finding = finding_revise(seen->finding, ANSWER_NEVER, what,
                                   text_format(arena, "The candidates are:\n  %s\n\n%s",
                                               text_join(arena, candidates, "\n  "), remedy));
}

struct value *principal_to_value(struct arena *arena, const struct principal *principal)
{
    const struct {
        const char *name, *text;
    } attributes[] = {
        {"id", principal->id},
        {"principal_id", principal->id},
        {"client_id", principal->client_id},
        {"tenant_id", principal->tenant_id},
        {"display_name", principal->display_name},
        {"principal_type", principal->type->name},
        {"login_tenant_id", principal->login_tenant_id},
    };
    struct value *value = value_map(arena);
    for (size_t i = 0; i < ARRAY_LENGTH(attributes); i++)
        value_add(arena, value, attributes[i].name, value_string(arena, attributes[i].text));
    return value;
}

struct principal principal_from_value(const struct value *attributes)
{
    return (struct principal){
        .id = value_text(attributes, "id"),
        .client_id = value_text(attributes, "client_id"),
        .tenant_id = value_text(attributes, "tenant_id"),
        .display_name = value_text(attributes, "display_name"),
        .type = principal_type_named(value_text(attributes, "principal_type")),
        .login_tenant_id = value_text(attributes, "login_tenant_id"),
    };
}
