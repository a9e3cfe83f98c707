/* Whoever the provider is signed in as. */
#include "client/principal/sources.h"

struct sighting caller_principal_find(struct probe *probe)
{
    const struct cloud *cloud = NULL;
    struct token token = {0};
    struct finding finding = cloud_get(probe, &cloud);
    /* Resource Manager's tokens can be read, while Graph's may be opaque. */
    if (finding.answer == ANSWER_YES)
        finding = token_get(probe, azure_token_resource(probe->arena, cloud, SERVICE_ARM), &token);
    if (finding.answer == ANSWER_YES && !token.object_id)
        finding = (struct finding){.answer = ANSWER_NEVER,
                                   .what = "the access token does not say whose it is",
                                   .advice = "Use client_id or user_principal_name instead."};
    return (struct sighting){
        .finding = finding,
        .principal = {
            .id = token.object_id,
            /* A user's token names the program that signed in, such as the Azure CLI. */
            .client_id = token.delegated ? NULL : token.client_id,
            .tenant_id = token.tenant_id,
            .type = &principal_types[token.delegated ? USER_PRINCIPAL : SERVICE_PRINCIPAL],
            .login_tenant_id = token.tenant_id,
        }};
}
