/* Whoever ran `az login`. What az prints may hold a token, so none of it reaches a message. */
#include "base/duration.h"
#include "base/encoding.h"
#include "base/limits.h"
#include "base/os.h"
#include "client/auth/aadsts.h"
#include "client/auth/method.h"
#include "client/settings.h"

#include <string.h>

#define AZ_TIME_LIMIT_MS MINUTES(1)

static struct finding judge_failure(struct arena *arena, const struct os_program_result *result)
{
    int code = aadsts_in_text(result->errors);
    struct finding finding = {
        .answer = ANSWER_NEVER,
        .code = code ? text_format(arena, "AADSTS%d", code) : NULL,
        .what = "az is not logged in, or its login has expired",
        .advice = "Run `az login`.",
    };
    if (text_contains_fold(result->errors, "az login"))
        return finding;
    /* It may have been the network, so this is tried again for a few seconds. */
    return finding_revise(finding, ANSWER_NOT_YET,
                          text_format(arena, "az ended with exit code %d", result->exit_code),
                          "Run `az account get-access-token` to see why, and check tenant_id and "
                          "subscription_id against `az account list`.");
}

static struct finding run_az(struct probe *probe, const char *const *arguments, const cJSON **json)
{
    SCOPED_CONTEXT(limited, probe->context, clock_now_ms() + AZ_TIME_LIMIT_MS);
    struct os_program_result result =
        os_run_program(limited, probe->arena, arguments, LIMIT_FILE_BYTES);
    if (result.ending == PROGRAM_NOT_FOUND)
        return (struct finding){.answer = ANSWER_NEVER,
                                .what = "az is not on the PATH",
                                .advice = "Install the Azure CLI and run `az login`."};
    if (result.ending == PROGRAM_ABANDONED)
        return (struct finding){.answer = ANSWER_NONE, .what = "az did not finish"};
    if (result.exit_code != 0)
        return judge_failure(probe->arena, &result);
    *json = json_parse(probe->arena, result.output, strlen(result.output));
    return FINDING_YES;
}

/* `option` and its `value` may be NULL. */
static struct finding get_token(struct probe *probe, const char *resource, const char *option,
                                const char *value, struct grant *grant)
{
    struct arena *arena = probe->arena;
    const char *scope = text_format(arena, "%s/.default", resource);
    const char *const arguments[] = {
        "az", "account", "get-access-token", "--scope", scope, "-o=json", option, value, NULL};
    const cJSON *json = NULL;
    struct finding finding = run_az(probe, arguments, &json);
    if (finding.answer != ANSWER_YES)
        return finding;
    if (!grant_read(arena, json, "accessToken", NULL, grant))
        return finding_revise(finding, ANSWER_NOT_YET, "az printed no token",
                              "Run `az account get-access-token` to see what it prints.");
    grant->tenant_id = guid_parse(arena, json_text(json, "tenant"));
    grant->may_be_delegated = true;
    return finding;
}

/* az refuses --tenant in Cloud Shell and for a managed identity. */
static struct finding can_choose_tenant(struct probe *probe, bool *can)
{
    *can = false;
    const char *host = setting_from_environment(probe->arena, "AZUREPS_HOST_ENVIRONMENT");
    if (text_starts_fold(host, "cloud-shell/"))
        return FINDING_YES;
    const cJSON *account = NULL;
    struct finding finding =
        run_az(probe, (const char *const[]){"az", "account", "show", "-o=json", NULL}, &account);
    const char *user = json_text(account, "user.name");
    *can = !text_equal(user, "systemAssignedIdentity") && !text_equal(user, "userAssignedIdentity");
    return finding;
}

static bool in_another_tenant(struct arena *arena, const struct grant *grant, const char *tenant)
{
    return guid_parse(arena, tenant) && grant->tenant_id && !text_equal(grant->tenant_id, tenant);
}

static struct finding get_tenant_token(struct probe *probe, const char *resource,
                                       const char *tenant, struct grant *grant)
{
    bool choose = false;
    struct finding finding = tenant ? can_choose_tenant(probe, &choose) : FINDING_YES;
    if (finding.answer == ANSWER_YES)
        finding = get_token(probe, resource, choose ? "--tenant" : NULL, tenant, grant);
    if (finding.answer == ANSWER_YES && in_another_tenant(probe->arena, grant, tenant))
        return login_misconfigured(probe->arena, "az is logged in to tenant %s, not to %s.",
                                   grant->tenant_id, tenant);
    return finding;
}

static struct finding fetch(struct probe *probe, const struct login_settings *login,
                            const char *resource, struct grant *grant)
{
    struct arena *arena = probe->arena;
    const char *subscription =
        guid_parse(arena, setting_text(arena, probe->client, "subscription_id"));
    if (subscription) {
        /* As in azurerm, the subscription picks among az's accounts. An alias for another tenant
         * still inherits ARM_SUBSCRIPTION_ID, and there the tenant decides. */
        struct finding finding = get_token(probe, resource, "--subscription", subscription, grant);
        if (finding.answer != ANSWER_YES || !in_another_tenant(arena, grant, login->tenant_id))
            return finding;
    }
    return get_tenant_token(probe, resource, login->tenant_id, grant);
}

static const char *obstacle(struct probe *probe, const struct login_settings *login)
{
    (void)probe;
    return login->use_cli ? NULL : "use_cli (ARM_USE_CLI) is false";
}

const struct login_method azure_cli_method = {
    .name = "Azure CLI", .obstacle = obstacle, .fetch = fetch};
