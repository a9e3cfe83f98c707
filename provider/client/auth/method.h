/* One way to log in. A new one is a file and a row in login.c. */
#pragma once

#include "client/auth/exchange.h"
#include "client/auth/login_settings.h"

struct login_method {
    const char *name;
    /* Why it does not apply, as a clause; NULL if it does. */
    const char *(*obstacle)(struct probe *probe, const struct login_settings *login);
    struct finding (*fetch)(struct probe *probe, const struct login_settings *login,
                            const char *resource, struct grant *grant);
    /* It signs in as an application, and so needs a tenant and a client ID too. */
    bool as_application;
    bool needs_use_oidc;
};

extern const struct login_method client_certificate_method, client_secret_method, oidc_token_method,
    azure_devops_method, github_method, managed_identity_method, azure_cli_method;

/* For `obstacle`: a clause that names the first of the settings that is not set, or NULL. `names`
 * ends in NULL. */
const char *method_lacks(struct probe *probe, const char *const *names);
#define METHOD_LACKS(probe, ...) method_lacks(probe, (const char *const[]){__VA_ARGS__, NULL})

/* For `fetch`: exchanges a credential that lacks only its tenant and client ID. */
struct finding method_exchange(struct probe *probe, const struct login_settings *login,
                               struct credential credential, const char *resource,
                               struct grant *grant);
