#include "client/checks/sign_in.h"

#include "base/encoding.h"
#include "base/limits.h"
#include "client/auth/claims.h"
#include "client/auth/exchange.h"
#include "client/auth/login_settings.h"
#include "client/auth/pkcs12.h"
#include "client/checks/as_principal.h"
#include "client/checks/ids.h"
#include "client/cloud.h"

#include <string.h>

#define DEFAULT_SCOPE "/.default"

struct sign_in {
    struct check check;
    struct credential credential; /* its tenant may be NULL */
    const char *resource;         /* NULL for Graph */
    struct text_list roles;
    const struct check **reads;
    size_t read_count;
};

static struct finding find_tenant(struct probe *probe, const struct cloud *cloud,
                                  const char **tenant_id)
{
    struct finding finding = login_settings_tenant(probe, tenant_id);
    if (finding.answer != ANSWER_YES || *tenant_id)
        return finding;
    struct token token = {0};
    finding = token_get(probe, cloud->arm, &token);
    *tenant_id = token.tenant_id;
    if (*tenant_id || finding.answer == ANSWER_NONE)
        return finding;
    return finding_revise(finding, ANSWER_NEVER,
                          text_format(probe->arena, "no tenant is set, and %s",
                                      finding.answer == ANSWER_YES
                                          ? "the provider's own token names none"
                                          : finding.what),
                          "Set tenant_id in the sign_in block, or ARM_TENANT_ID.");
}

static struct finding judge_roles(struct arena *arena, struct finding issued, const char *token,
                                  struct text_list roles)
{
    const cJSON *claims = claims_parse(arena, token);
    if (roles.count > 0 && !claims)
        return finding_revise(issued, ANSWER_NEVER, "the token is opaque, so it shows no roles",
                              "Use `ids` to wait until the principal can read what it needs.");
    for (size_t i = 0; i < roles.count; i++)
        if (!claims_have_role(claims, roles.items[i]))
            return finding_revise(
                issued, ANSWER_NOT_YET,
                text_format(arena, "the token lacks the role %s",
                            text_printable(arena, roles.items[i], 120)),
                "Check that the app role is assigned to this principal, that `roles` has its "
                "value and not its ID, and that `scope` is the API that defines it.");
    return issued;
}

static struct observation observe(struct probe *probe, const struct check *check)
{
    const struct sign_in *sign_in = (const struct sign_in *)check;
    struct credential credential = sign_in->credential;
    const struct cloud *cloud;
    struct finding finding = cloud_get(probe, &cloud);
    if (finding.answer == ANSWER_YES && !credential.tenant_id)
        finding = find_tenant(probe, cloud, &credential.tenant_id);
    if (finding.answer != ANSWER_YES)
        return (struct observation){.finding = finding};

    struct client *own = probe->client, *principal = as_principal_client(probe, cloud, credential);
    struct token token;
    probe->client = principal;
    finding = token_get(probe, sign_in->resource ? sign_in->resource : cloud->graph, &token);
    probe->client = own;
    if (finding.answer == ANSWER_YES)
        finding = judge_roles(probe->arena, finding, token.text, sign_in->roles);

    /* Graph's rights are written into the token, so a login replica that lacks a grant shows only
     * when each new token is tried. The chain renews its token too seldom for that. */
    for (size_t i = 0; i < sign_in->read_count && finding.answer == ANSWER_YES; i++)
        if (sign_in->reads[i]->pace == BUDGET_GRAPH)
            finding = as_principal_observe(probe, principal, sign_in->reads[i]).finding;
    return (struct observation){
        .finding = finding,
        .then = as_principal_chain(probe->arena, principal, sign_in->reads, sign_in->read_count)};
}

static void check_one_credential(const struct value *block, const struct path *at,
                                 struct diags *diags)
{
    static const char *const names[] = {"client_secret", "client_secret_wo", "client_certificate",
                                        "oidc_token"};
    size_t known = 0, unknown = 0; /* an unknown one may yet turn out null */
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        enum value_kind kind = value_get(block, names[i])->kind;
        known += kind == VALUE_STRING;
        unknown += kind == VALUE_UNKNOWN;
    }
    if (known > 1 || known + unknown == 0)
        diag_error(diags, at, "Invalid sign_in",
                   "Set exactly one of client_secret, client_secret_wo, client_certificate and "
                   "oidc_token.");
    if (value_text(block, "client_secret_wo") &&
        !value_is_set(value_get(block, "client_secret_wo_version")))
        diag_invalid(diags, at, "client_secret_wo",
                     "Set client_secret_wo_version too, for example to the password's key_id. "
                     "Terraform does not store a write-only secret, so only the version shows "
                     "that it has changed.");
    if (value_text(block, "client_certificate_password") &&
        !value_is_set(value_get(block, "client_certificate")))
        diag_invalid(diags, at, "client_certificate_password", "It needs client_certificate.");
}

static struct credential read_credential(struct arena *arena, const struct value *block,
                                         const struct path *at, struct diags *diags)
{
    check_one_credential(block, at, diags);
    const char *secret = value_text(block, "client_secret");
    struct credential credential = {
        .tenant_id = tenant_parse(arena, value_text(block, "tenant_id")),
        .client_id = guid_parse(arena, value_text(block, "client_id")),
        .secret = text_trim(arena, secret ? secret : value_text(block, "client_secret_wo")),
        .assertion = text_trim(arena, value_text(block, "oidc_token")),
    };
    const char *base64 = value_text(block, "client_certificate");
    const struct value *password = value_get(block, "client_certificate_password");
    if (base64 && value_is_known(password)) {
        const char *problem =
            certificate_open_base64(arena, base64, password->string, &credential.certificate);
        if (problem)
            diag_invalid(diags, at, "client_certificate", "%s", problem);
    }
    return credential;
}

static const char *resource_of(struct arena *arena, const char *scope)
{
    char *resource = text_trim(arena, scope);
    if (text_ends_fold(resource, DEFAULT_SCOPE))
        resource[strlen(resource) - strlen(DEFAULT_SCOPE)] = '\0';
    else if (text_ends_fold(resource, "/"))
        resource[strlen(resource) - 1] = '\0';
    return resource;
}

static void read_ids(struct arena *arena, const struct value *block, const struct path *at,
                     struct diags *diags, struct sign_in *sign_in)
{
    struct text_list ids = value_texts(arena, block, "ids");
    if (ids.count > LIMIT_SIGN_IN_IDS) {
        diag_invalid(diags, at, "ids", "It has %d IDs, and the limit is %d. Use several blocks.",
                     (int)ids.count, LIMIT_SIGN_IN_IDS);
        return;
    }
    sign_in->reads = ARENA_ARRAY(arena, const struct check *, ids.count);
    for (size_t i = 0; i < ids.count; i++) {
        const char *problem;
        const struct check *read = check_from_id(arena, ids.items[i], ID_READABLE, &problem);
        if (read)
            sign_in->reads[sign_in->read_count++] = read;
        else
            diag_invalid(diags, at, "ids", "%s", problem);
    }
}

struct check *sign_in_read(struct arena *arena, const struct value *block, const struct path *at,
                           struct diags *diags)
{
    struct sign_in *sign_in = ARENA_NEW(arena, struct sign_in);
    sign_in->credential = read_credential(arena, block, at, diags);
    sign_in->resource = resource_of(arena, value_text(block, "scope"));
    sign_in->roles = value_texts(arena, block, "roles");
    for (size_t i = 0; i < sign_in->roles.count; i++)
        sign_in->roles.items[i] = text_trim(arena, sign_in->roles.items[i]);
    read_ids(arena, block, at, diags, sign_in);

    const char *client_id = sign_in->credential.client_id;
    sign_in->check = (struct check){
        .observe = observe,
        .name = text_format(arena, "sign_in %s", client_id ? client_id : ""),
        .pace = BUDGET_LOGIN,
        .signs_in_as = client_id,
    };
    return &sign_in->check;
}
