#include "client/settings.h"

#include <stdlib.h>

static const struct {
    const char *name;
    const char *variables[4];
} settings[] = {
    {"environment", {"ARM_ENVIRONMENT"}},
    {"metadata_host", {"ARM_METADATA_HOSTNAME"}},
    {"subscription_id", {"ARM_SUBSCRIPTION_ID"}},
    {"tenant_id", {"ARM_TENANT_ID"}},
    {"client_id", {"ARM_CLIENT_ID"}},
    {"client_id_file_path", {"ARM_CLIENT_ID_FILE_PATH"}},
    {"client_certificate", {"ARM_CLIENT_CERTIFICATE"}},
    {"client_certificate_path", {"ARM_CLIENT_CERTIFICATE_PATH"}},
    {"client_certificate_password", {"ARM_CLIENT_CERTIFICATE_PASSWORD"}},
    {"client_secret", {"ARM_CLIENT_SECRET"}},
    {"client_secret_file_path", {"ARM_CLIENT_SECRET_FILE_PATH"}},
    {"use_oidc", {"ARM_USE_OIDC"}},
    {"oidc_token", {"ARM_OIDC_TOKEN"}},
    {"oidc_token_file_path", {"ARM_OIDC_TOKEN_FILE_PATH"}},
    {"oidc_request_url",
     {"ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"}},
    {"oidc_request_token",
     {"ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"}},
    {"ado_pipeline_service_connection_id",
     {"ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID",
      "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"}},
    {"use_aks_workload_identity", {"ARM_USE_AKS_WORKLOAD_IDENTITY"}},
    {"use_msi", {"ARM_USE_MSI"}},
    {"msi_endpoint", {"ARM_MSI_ENDPOINT"}},
    {"msi_api_version", {"ARM_MSI_API_VERSION"}},
    {"use_cli", {"ARM_USE_CLI"}},
};

const char *const *setting_variables(const char *name)
{
    static const char *const none[] = {NULL};
    for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
        if (text_equal(settings[i].name, name))
            return settings[i].variables;
    return none;
}

static const char *trimmed_or_null(struct arena *arena, const char *text)
{
    const char *trimmed = text_trim(arena, text);
    return text_is_empty(trimmed) ? NULL : trimmed;
}

const char *setting_from_environment(struct arena *arena, const char *variable)
{
    return trimmed_or_null(arena, getenv(variable));
}

const char *setting_verbatim(struct arena *arena, const struct client *client, const char *name)
{
    /* An empty argument hides its variables, which is how an alias sheds the pipeline's secret. */
    const char *argument = value_text(client->config, name);
    if (argument)
        return argument;
    for (const char *const *variable = setting_variables(name); *variable; variable++)
        if (setting_from_environment(arena, *variable))
            return text_copy(arena, getenv(*variable));
    return NULL;
}

const char *setting_text(struct arena *arena, const struct client *client, const char *name)
{
    return trimmed_or_null(arena, setting_verbatim(arena, client, name));
}

static bool spells(const char *text, const char *word, const char *letter, const char *digit)
{
    return text_equal_fold(text, word) || text_equal_fold(text, letter) || text_equal(text, digit);
}

bool setting_flag(struct arena *arena, const struct client *client, const char *name, bool *flag)
{
    const struct value *argument = value_get(client->config, name);
    if (argument->kind == VALUE_BOOL) {
        *flag = argument->boolean;
        return true;
    }
    const char *text = setting_text(arena, client, name);
    if (!text)
        return true;
    *flag = spells(text, "true", "t", "1");
    return *flag || spells(text, "false", "f", "0");
}
