/* A token given as a value or in a file, as by AKS workload identity and HCP Terraform. */
#include "client/auth/method.h"

static const char *obstacle(struct probe *probe, const struct login_settings *login)
{
    (void)probe;
    return login->oidc_token ? NULL
                             : "none of oidc_token (ARM_OIDC_TOKEN), oidc_token_file_path and "
                               "AKS's AZURE_FEDERATED_TOKEN_FILE is in use";
}

static struct finding fetch(struct probe *probe, const struct login_settings *login,
                            const char *resource, struct grant *grant)
{
    struct credential credential = {.assertion = login->oidc_token};
    return method_exchange(probe, login, credential, resource, grant);
}

const struct login_method oidc_token_method = {
    .name = "OIDC token",
    .obstacle = obstacle,
    .fetch = fetch,
    .as_application = true,
    .needs_use_oidc = true,
};
