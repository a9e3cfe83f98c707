#include "schema/sign_in.h"

#include "client/auth/exchange.h"
#include "client/checks/sign_in.h"

#include <string.h>

static const char *validate_tenant(struct arena *arena, const struct value *value)
{
    return tenant_parse(arena, value->string) ? NULL : "A tenant is a GUID or a domain name.";
}

static const char *validate_scope(struct arena *arena, const struct value *value)
{
    const char *scope = text_trim(arena, value->string);
    if (!text_is_empty(scope) && !strpbrk(scope, " \t\r\n"))
        return NULL;
    return "A scope is one resource's URI or client ID, such as api://example/.default.";
}

static const struct attribute attributes[] = {
    {.name = "client_id",
     .type = TYPE_STRING,
     .flags = ATTR_REQUIRED,
     .validate = validate_guid,
     .doc = "The application's client ID, which is not its object ID."},
    {.name = "client_secret",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .validate = validate_not_blank,
     .doc = "The secret's value. Set exactly one of `client_secret`, `client_secret_wo`, "
            "`client_certificate` and `oidc_token`."},
    {.name = "client_secret_wo",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE | ATTR_WRITE_ONLY,
     .validate = validate_not_blank,
     .doc = "The secret's value, kept out of the plan and the state. Needs "
            "`client_secret_wo_version`, and Terraform or OpenTofu 1.11 or later."},
    {.name = "client_secret_wo_version",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .doc = "Any text that changes with `client_secret_wo`, such as the password's `key_id`. A "
            "change waits again."},
    {.name = "client_certificate",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .validate = validate_not_blank,
     .doc = "A PKCS#12 bundle in base64, with the certificate and its RSA key."},
    {.name = "client_certificate_password",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "The password of `client_certificate`."},
    {.name = "oidc_token",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL | ATTR_SENSITIVE,
     .validate = validate_not_blank,
     .doc = "A token that matches one of the application's federated identity credentials. It "
            "must stay valid for the whole wait."},
    {.name = "tenant_id",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .validate = validate_tenant,
     .doc = "The tenant to sign in to. Defaults to the provider's."},
    {.name = "scope",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .validate = validate_scope,
     .doc = "What the token is for, such as `api://example/.default`; the `/.default` may be left "
            "out. Defaults to Microsoft Graph, which needs no permission to issue one."},
    {.name = "roles",
     .type = TYPE_STRING_SET,
     .flags = ATTR_OPTIONAL,
     .validate = validate_not_blank,
     .doc = "Values of app roles that the token must carry, such as `User.Read.All`."},
    {.name = "ids",
     .type = TYPE_STRING_SET,
     .flags = ATTR_OPTIONAL,
     .doc = "IDs or URLs that this principal must be able to read, in the same forms as the "
            "wait's own `ids`."},
    {0},
};

const struct block sign_in_block = {.attributes = attributes, .read_check = sign_in_read};
