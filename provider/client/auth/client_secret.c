#include "client/auth/method.h"

static const char *obstacle(struct probe *probe, const struct login_settings *login)
{
    return login->client_secret ? NULL : METHOD_LACKS(probe, "client_secret");
}

static struct finding fetch(struct probe *probe, const struct login_settings *login,
                            const char *resource, struct grant *grant)
{
    struct credential credential = {.secret = login->client_secret};
    return method_exchange(probe, login, credential, resource, grant);
}

const struct login_method client_secret_method = {
    .name = "client secret", .obstacle = obstacle, .fetch = fetch, .as_application = true};
