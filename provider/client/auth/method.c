#include "client/auth/method.h"

#include "client/settings.h"

const char *method_lacks(struct probe *probe, const char *const *names)
{
    for (; *names; names++)
        if (!setting_text(probe->arena, probe->client, *names))
            return text_format(probe->arena, "%s (%s) is not set", *names,
                               setting_variables(*names)[0]);
    return NULL;
}

struct finding method_exchange(struct probe *probe, const struct login_settings *login,
                               struct credential credential, const char *resource,
                               struct grant *grant)
{
    credential.tenant_id = login->tenant_id;
    credential.client_id = login->client_id;
    return exchange_credential(probe, &credential, resource, grant);
}
