#include "client/auth/method.h"
#include "client/auth/pkcs12.h"
#include "client/settings.h"

#define PATH_SETTING "client_certificate_path"

static const char *obstacle(struct probe *probe, const struct login_settings *login)
{
    (void)login;
    return METHOD_LACKS(probe, "client_certificate") ? METHOD_LACKS(probe, PATH_SETTING) : NULL;
}

static struct finding load(struct probe *probe, const struct certificate **certificate)
{
    struct arena *arena = probe->arena;
    const char *password = setting_verbatim(arena, probe->client, "client_certificate_password");
    const char *base64 = setting_text(arena, probe->client, "client_certificate");
    const char *problem;
    if (base64) {
        problem = certificate_open_base64(arena, base64, password, certificate);
    } else {
        const char *path = setting_text(arena, probe->client, PATH_SETTING), *bytes;
        size_t size;
        struct finding finding = login_settings_file(arena, PATH_SETTING, path, &bytes, &size);
        if (finding.answer != ANSWER_YES)
            return finding;
        problem = certificate_open(arena, bytes, size, password, certificate);
    }
    return problem ? login_misconfigured(arena, "%s", problem) : FINDING_YES;
}

static struct finding fetch(struct probe *probe, const struct login_settings *login,
                            const char *resource, struct grant *grant)
{
    struct credential credential = {0};
    struct finding finding = load(probe, &credential.certificate);
    if (finding.answer != ANSWER_YES)
        return finding;
    return method_exchange(probe, login, credential, resource, grant);
}

const struct login_method client_certificate_method = {
    .name = "client certificate", .obstacle = obstacle, .fetch = fetch, .as_application = true};
