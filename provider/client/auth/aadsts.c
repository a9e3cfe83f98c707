#include "client/auth/aadsts.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "AADSTS"
#define LARGEST_CODE 999999999

/* The HTTP status decides nothing: one number has been seen under several. Each "not yet" is also
 * what a slip of the user's produces, which is what its advice is about. */
static const struct refusal {
    int codes[6];
    enum answer answer;
    const char *what, *advice;
} refusals[] = {
    {{700016},
     ANSWER_NOT_YET,
     "Entra does not know the application",
     "Check that client_id is the application's client ID and not an object ID, and that the "
     "application is not in another tenant."},
    {{7000229},
     ANSWER_NOT_YET,
     "the application has no service principal in the tenant",
     "Check that a service principal is created for it, and not in another tenant."},
    {{AADSTS_WRONG_SECRET},
     ANSWER_NOT_YET,
     "Entra does not accept the client secret",
     "Check that it is the secret's value and not its ID, and that it belongs to this client ID."},
    /* A replica that knows only the expired predecessor of a new secret may say this too. */
    {{7000222},
     ANSWER_NOT_YET,
     "Entra knows only expired secrets for the application",
     "Unless the secret has just been rotated, it has expired: create a new one."},
    {{700027},
     ANSWER_NOT_YET,
     "Entra does not accept the certificate",
     "Check that this certificate is registered on the application and has not expired."},
    {{70021, 70025, 700211, 700212, 700213},
     ANSWER_NOT_YET,
     "no federated credential matches the OIDC token",
     "Compare the issuer, subject and audience of the application's federated identity credential "
     "with those of the token."},
    {{500011},
     ANSWER_NOT_YET,
     "Entra does not know the resource that the token is for",
     "Check the scope, and that its application has a service principal in this tenant."},
    {{501051},
     ANSWER_NOT_YET,
     "the principal has no role on the resource that the token is for",
     "That resource requires an assignment: give the principal one of its app roles."},
    {{700024},
     ANSWER_NEVER,
     "the OIDC token or assertion has expired",
     "A token given as a value cannot be renewed. Supply a fresh one, or let the provider renew it "
     "through oidc_token_file_path or oidc_request_url."},
    {{50027, 5002710},
     ANSWER_NEVER,
     "the OIDC token is malformed",
     "Give the token itself, with no quotes or JSON around it."},
    {{7002138},
     ANSWER_NEVER,
     "the federated credential's subject differs from the token's in letter case",
     "Spell the subject exactly as the token does."},
    {{7000112, 70001},
     ANSWER_NEVER,
     "the application is disabled",
     "Enable its service principal (account_enabled)."},
    {{90002, 900021, 900023},
     ANSWER_NEVER,
     "Entra does not know the tenant",
     "Check tenant_id (ARM_TENANT_ID): it must be the directory's ID, not a subscription's, and "
     "the tenant must be in the cloud that `environment` names."},
    {{90038, 900382},
     ANSWER_NEVER,
     "the tenant is in another cloud",
     "Set `environment` (ARM_ENVIRONMENT) to the tenant's cloud."},
    {{53003, 530032},
     ANSWER_NEVER,
     "a Conditional Access policy blocks the sign-in",
     "The tenant's sign-in log names the policy."},
    {{70011, 1002012},
     ANSWER_NEVER,
     "Entra does not accept the scope",
     "A scope is one resource's URI or client ID, followed by /.default."},
    {{50196, 90024, 90033, 90055}, ANSWER_NONE, "Entra is busy", NULL},
};

static const struct refusal other_refusal = {
    .answer = ANSWER_NEVER,
    .what = "Entra refuses the sign-in",
    .advice = "https://login.microsoftonline.com/error explains the code.",
};

int aadsts_in_text(const char *text)
{
    const char *found = text ? strstr(text, PREFIX) : NULL;
    long long code = found ? strtoll(found + strlen(PREFIX), NULL, 10) : 0;
    return code > 0 && code <= LARGEST_CODE ? (int)code : 0;
}

int aadsts_in_reply(const cJSON *json)
{
    if (text_equal(json_text(json, "error"), "temporarily_unavailable"))
        return 90033;
    const cJSON *first = cJSON_GetArrayItem(json_at(json, "error_codes"), 0);
    if (cJSON_IsNumber(first) && first->valuedouble >= 1 && first->valuedouble <= LARGEST_CODE)
        return first->valueint;
    return aadsts_in_text(json_text(json, "error_description"));
}

static const struct refusal *refusal_of(int code)
{
    for (size_t i = 0; i < ARRAY_LENGTH(refusals); i++)
        for (const int *known = refusals[i].codes; *known; known++)
            if (*known == code)
                return &refusals[i];
    return &other_refusal;
}

struct finding aadsts_judge(struct arena *arena, struct finding exchange, int code)
{
    const struct refusal *refusal = refusal_of(code);
    exchange.code = text_format(arena, PREFIX "%d", code);
    return finding_revise(exchange, refusal->answer, refusal->what, refusal->advice);
}
