#include "client/auth/login.h"

#include "base/log.h"
#include "client/auth/method.h"

static const struct login_method *const methods[] = {
    &client_certificate_method, &client_secret_method, &oidc_token_method,
    &azure_devops_method,       &github_method,        &managed_identity_method,
    &azure_cli_method,
};

static const char *obstacle_to(struct probe *probe, const struct login_method *method,
                               const struct login_settings *login)
{
    if (method->needs_use_oidc && !login->use_oidc)
        return "neither use_oidc (ARM_USE_OIDC) nor use_aks_workload_identity is true";
    const char *obstacle = method->obstacle(probe, login);
    if (obstacle || !method->as_application)
        return obstacle;
    if (!login->tenant_id)
        return METHOD_LACKS(probe, "tenant_id");
    return login->client_id ? NULL : METHOD_LACKS(probe, "client_id");
}

/* Makes plain that the failure is the provider's own login and not the thing waited for. */
static struct finding attribute_failure(struct arena *arena, struct finding failure,
                                        const struct login_method *method, const char *passed_over)
{
    failure.what =
        text_format(arena, "the provider's own login (%s) failed: %s", method->name, failure.what);
    /* Nobody has to ask for the CLI, so whoever ends up there may have meant another method. */
    if (method == &azure_cli_method && failure.advice)
        failure.advice =
            text_format(arena, "%s No other method applies:\n%s", failure.advice, passed_over);
    return failure;
}

struct finding login_fetch(struct probe *probe, const char *resource, bool proven,
                           struct grant *grant)
{
    struct arena *arena = probe->arena;
    struct login_settings login;
    struct finding finding = login_settings_read(probe, proven, &login);
    if (finding.answer != ANSWER_YES)
        return finding;

    const char *passed_over = "";
    for (size_t i = 0; i < ARRAY_LENGTH(methods); i++) {
        const struct login_method *method = methods[i];
        const char *obstacle = obstacle_to(probe, method, &login);
        if (obstacle) {
            passed_over = text_format(arena, "%s\n  - %s: %s", passed_over, method->name, obstacle);
            continue;
        }
        log_debug("login method: %s", method->name);
        finding = method->fetch(probe, &login, resource, grant);
        return finding.answer == ANSWER_YES
                   ? finding
                   : attribute_failure(arena, finding, method, passed_over);
    }
    return (struct finding){
        .answer = ANSWER_NEVER,
        .what = "the provider has no Azure login",
        .advice =
            text_format(arena, "Configure one as for azurerm. No method applies:\n%s", passed_over),
    };
}
