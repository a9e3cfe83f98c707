/* A container registry. Rights are written into its own tokens, so each sample gets new ones. */
#include "client/checks/data_plane.h"
#include "client/url.h"

static struct azure_reply ask(struct probe *probe, const struct data_url *url, const char *path,
                              const char *header, const char *form)
{
    struct azure_request request = {
        .service = SERVICE_REGISTRY,
        .method = form ? "POST" : "GET",
        .target = text_format(probe->arena, "%s%s", url->origin, path),
        .body = form,
        .anonymous = true,
    };
    text_list_add(probe->arena, &request.headers, header);
    struct azure_reply reply = azure_send(probe, &request);
    data_judge(probe->arena, &reply, SERVICE_REGISTRY, "AcrPull");
    return reply;
}

/* Trades `*token`, which is of the kind `given`, for one of the kind `wanted`. */
static struct azure_reply trade(struct probe *probe, const struct data_url *url, const char *path,
                                const char *more, const char *given, const char *wanted,
                                const char **token)
{
    struct arena *arena = probe->arena;
    const char *form =
        text_format(arena, "grant_type=%s&service=%s%s&%s=%s", given, url_escape(arena, url->host),
                    more, given, url_escape(arena, *token));
    struct azure_reply reply =
        ask(probe, url, path, "Content-Type: application/x-www-form-urlencoded", form);
    *token = json_text(reply.json, wanted);
    reply_require(&reply, *token != NULL);
    return reply;
}

static struct finding get_entra_token(struct probe *probe, struct token *token)
{
    const struct cloud *cloud = NULL;
    struct finding finding = cloud_get(probe, &cloud);
    if (finding.answer != ANSWER_YES)
        return finding;
    const char *resource = azure_token_resource(probe->arena, cloud, SERVICE_REGISTRY);
    if (!resource)
        return (struct finding){.answer = ANSWER_NEVER,
                                .what = "the configured cloud has no container registries",
                                .advice = "Check the provider's environment or metadata_host."};
    return token_get(probe, resource, token);
}

static struct azure_reply read_catalog(struct probe *probe, const struct id_check *check)
{
    const struct data_url *url = &((const struct data_check *)check)->url;
    struct token entra = {0};
    struct azure_reply reply = {.finding = get_entra_token(probe, &entra)};
    const char *token = entra.text;
    const char *tenant = entra.tenant_id ? text_format(probe->arena, "&tenant=%s",
                                                       url_escape(probe->arena, entra.tenant_id))
                                         : "";
    if (reply.finding.answer == ANSWER_YES)
        reply =
            trade(probe, url, "/oauth2/exchange", tenant, "access_token", "refresh_token", &token);
    if (reply.finding.answer == ANSWER_YES)
        reply = trade(probe, url, "/oauth2/token", "&scope=registry%3Acatalog%3A%2A",
                      "refresh_token", "access_token", &token);
    if (reply.finding.answer != ANSWER_YES)
        return reply;

    reply = ask(probe, url, "/v2/_catalog?n=1",
                text_format(probe->arena, "Authorization: Bearer %s", token), NULL);
    const cJSON *repositories = json_at(reply.json, "repositories");
    reply_require(&reply, cJSON_IsArray(repositories) || cJSON_IsNull(repositories));
    return reply;
}

struct id_check *registry_kind(struct arena *arena, const struct id_text *id, const char **problem)
{
    struct data_url url;
    if (!data_url_parse(arena, id, "azurecr", &url, problem))
        return NULL;
    if (url.parts.count > 0) {
        *problem = "Give the registry's login server alone, with no repository or tag.";
        return NULL;
    }
    struct data_check *self = ARENA_NEW(arena, struct data_check);
    *self = data_check_at(arena, &url, "Microsoft.ContainerRegistry/registries", read_catalog);
    return &self->base;
}
