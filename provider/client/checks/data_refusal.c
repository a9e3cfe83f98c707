#include "client/checks/data_plane.h"

#include <string.h>

static const struct {
    const char *code;
    enum obstacle obstacle;
} obstacles[] = {
    /* Key Vault */
    {"ForbiddenByRbac", OBSTACLE_ROLE},
    {"AccessDenied", OBSTACLE_ACCESS_POLICY},
    {"ForbiddenByFirewall", OBSTACLE_NETWORK},
    {"ForbiddenByConnection", OBSTACLE_NETWORK},
    /* Storage */
    {"AuthorizationPermissionMismatch", OBSTACLE_ROLE},
    {"AuthorizationFailure", OBSTACLE_NETWORK},
    /* App Configuration */
    {"access-denied", OBSTACLE_ROLE},
    {"ip-address-rejected", OBSTACLE_NETWORK},
    {"nsp-rejected", OBSTACLE_NETWORK},
    /* Container Registry */
    {"UNAUTHORIZED", OBSTACLE_ROLE},
    {"DENIED", OBSTACLE_NETWORK},
};

/* It names the cause by a URL, and gives none for a missing role. */
static const char *app_config_code(const struct azure_reply *reply)
{
    const char *type = json_text(reply->json, "type");
    if (type && strrchr(type, '/'))
        return strrchr(type, '/') + 1;
    return reply->http.status == 403 && (reply->json || reply->http.body_size == 0)
               ? "access-denied"
               : NULL;
}

/* The most specific code, which azure_send does not look for. */
static const char *error_code(const struct azure_reply *reply, enum service service)
{
    const char *code = NULL;
    if (service == SERVICE_APP_CONFIG)
        code = app_config_code(reply);
    else if (service == SERVICE_VAULT)
        code = json_text(reply->json, "error.innererror.code");
    else if (service == SERVICE_STORAGE)
        code = json_text(cJSON_GetObjectItem(reply->json, "odata.error"), "code");
    return finding_identifier(code) ? code : reply->finding.code;
}

enum obstacle data_obstacle(const struct azure_reply *reply)
{
    if (reply->finding.answer != ANSWER_NOT_YET)
        return OBSTACLE_NONE;
    if (reply->http.failure == HTTP_UNRESOLVED)
        return OBSTACLE_NETWORK;
    for (size_t i = 0; i < ARRAY_LENGTH(obstacles); i++)
        if (text_equal_fold(reply->finding.code, obstacles[i].code))
            return obstacles[i].obstacle;
    return OBSTACLE_NONE;
}

static struct finding word_refusal(struct arena *arena, const struct azure_reply *reply,
                                   const char *role)
{
    struct finding finding = reply->finding;
    if (text_equal_fold(finding.code, "ForbiddenByPolicy"))
        return finding_revise(finding, ANSWER_NEVER, "an Azure Policy forbids the request",
                              "Ask the policy's owner for an exemption.");
    switch (data_obstacle(reply)) {
    case OBSTACLE_NETWORK:
        return finding_revise(finding, ANSWER_NOT_YET,
                              "the service's firewall refuses this machine",
                              "No role will cure this. Allow this machine's address in the "
                              "resource's network rules, or run where its private endpoint can be "
                              "reached.");
    case OBSTACLE_ROLE:
        return finding_revise(finding, ANSWER_NOT_YET,
                              "the caller has no role that allows the read",
                              text_format(arena,
                                          "If a role was just assigned, raise timeout. Otherwise "
                                          "give the caller one such as %s.",
                                          role));
    case OBSTACLE_ACCESS_POLICY:
        return finding_revise(finding, ANSWER_NOT_YET,
                              "no access policy allows the caller the read",
                              "The vault uses access policies, so roles have no effect on its "
                              "data. Give the caller a policy with the List permission.");
    default:
        return finding_revise(finding, ANSWER_NOT_YET, "the service refuses the caller",
                              "Check the caller's roles and the resource's network rules.");
    }
}

void data_judge(struct arena *arena, struct azure_reply *reply, enum service service,
                const char *role)
{
    if (reply->http.failure == HTTP_UNRESOLVED) {
        reply->finding =
            finding_revise(reply->finding, ANSWER_NOT_YET, "its host name does not resolve",
                           "If the resource or its private DNS record was just created, raise "
                           "timeout. Otherwise check the name, and this machine's DNS.");
        return;
    }
    long status = reply->http.status;
    bool refused = status == 403 || (status == 401 && service == SERVICE_REGISTRY);
    if (!refused && status != 404 && status != 409)
        return;

    const char *code = error_code(reply, service);
    if (!code)
        return;
    reply->finding = finding_revise(reply->finding, ANSWER_NOT_YET, "it cannot be read now", NULL);
    reply->finding.code = code;
    if (refused) {
        reply->finding = word_refusal(arena, reply, role);
    } else if (status == 404 && text_ends_fold(code, "NotFound")) {
        reply_set_missing(reply, "the service does not have it");
        reply->finding.advice = "If it was just created, raise timeout. Otherwise check its name.";
    }
}
