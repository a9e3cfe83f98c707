#include "client/cloud.h"
#include "schema/schema.h"

static const char *validate_environment(struct arena *arena, const struct value *value)
{
    const char *name = text_trim(arena, value->string);
    if (text_is_empty(name) || cloud_named(name))
        return NULL;
    return "The clouds are public, usgovernment, dod and china. For any other, set "
           "metadata_host instead.";
}

#define UNUSED_ARGUMENT(argument, its_type, reason)                                                \
    {                                                                                              \
        .name = (argument), .type = (its_type), .flags = ATTR_OPTIONAL,                            \
        .doc =                                                                                     \
            "Accepted so that azurerm's login arguments can be copied. It has no effect: " reason  \
            "."                                                                                    \
    }

static const struct attribute attributes[] = {
    {.name = "environment",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .validate = validate_environment,
     .doc = "The cloud: `public` (the default), `usgovernment`, `dod` or `china`."},
    {.name = "metadata_host",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "A host that publishes a cloud's endpoints. It takes the place of `environment`."},
    {.name = "subscription_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "The subscription in which a bare GUID is looked up as a role definition. It also "
            "picks among the Azure CLI's accounts."},
    {.name = "tenant_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "The tenant's GUID or domain name."},
    {.name = "client_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "The client ID of the application, or of a user-assigned managed identity."},
    {.name = "client_id_file_path",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "A file that holds the client ID."},
    {.name = "client_certificate",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "A PKCS#12 bundle in base64, with the certificate and its RSA key."},
    {.name = "client_certificate_path",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "A PKCS#12 file, used if `client_certificate` is not set."},
    {.name = "client_certificate_password",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "The password of the PKCS#12 bundle."},
    {.name = "client_secret",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "The application's secret."},
    {.name = "client_secret_file_path",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "A file that holds the secret."},
    {.name = "use_oidc",
     .type = TYPE_BOOL,
     .flags = ATTR_OPTIONAL,
     .doc =
         "Allows login with an OIDC token, GitHub Actions or Azure DevOps. Defaults to `false`."},
    {.name = "oidc_token",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "A token that matches one of the application's federated identity credentials."},
    {.name = "oidc_token_file_path",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "A file that holds the OIDC token. It is read again for each login."},
    {.name = "oidc_request_url",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "Where GitHub Actions or Azure DevOps hands out OIDC tokens."},
    {.name = "oidc_request_token",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "The bearer token for `oidc_request_url`."},
    {.name = "ado_pipeline_service_connection_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "The ID of the Azure DevOps service connection."},
    {.name = "use_aks_workload_identity",
     .type = TYPE_BOOL,
     .flags = ATTR_OPTIONAL,
     .doc = "Logs in with the `AZURE_CLIENT_ID`, `AZURE_TENANT_ID` and "
            "`AZURE_FEDERATED_TOKEN_FILE` that AKS gives a pod. Defaults to `false`."},
    {.name = "use_msi",
     .type = TYPE_BOOL,
     .flags = ATTR_OPTIONAL,
     .doc = "Allows login with a managed identity. Defaults to `false`."},
    {.name = "msi_endpoint",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "Where managed identity tokens come from. Defaults to App Service's endpoint where "
            "there is one, else the instance metadata service."},
    {.name = "msi_api_version",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "The API version for `msi_endpoint`. Defaults to `2018-02-01`, or `2019-08-01` on App "
            "Service."},
    {.name = "use_cli",
     .type = TYPE_BOOL,
     .flags = ATTR_OPTIONAL,
     .doc = "Allows login through the Azure CLI. Defaults to `true`."},
    UNUSED_ARGUMENT("auxiliary_tenant_ids", TYPE_STRING_LIST,
                    "only writes that link two tenants need their tokens"),
    UNUSED_ARGUMENT("partner_id", TYPE_STRING, "this provider sends no telemetry"),
    UNUSED_ARGUMENT("disable_terraform_partner_id", TYPE_BOOL, "this provider sends no telemetry"),
    {0},
};

const struct schema provider_schema = {
    .name = "propagation",
    .block = {.attributes = attributes},
    .doc = "Waits until what Azure reports as created can really be used. It only reads. It takes "
           "the same login arguments and `ARM_*` variables as azurerm, so its block is usually "
           "empty or left out, and it logs in only when a check needs Azure.",
};
