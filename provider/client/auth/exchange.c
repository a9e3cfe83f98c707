#include "client/auth/exchange.h"

#include "base/duration.h"
#include "base/encoding.h"
#include "client/auth/aadsts.h"
#include "client/auth/pkcs12.h"
#include "client/cloud.h"
#include "client/url.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#define ENTRA "Entra"
#define ASSERTION_TYPE "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"

const char *tenant_parse(struct arena *arena, const char *text)
{
    const char *guid = guid_parse(arena, text);
    if (guid || !text)
        return guid;
    const char *domain = text_lower(arena, text_trim(arena, text));
    size_t length = strspn(domain, "abcdefghijklmnopqrstuvwxyz0123456789.-");
    return isalnum((unsigned char)domain[0]) && !domain[length] && length <= 253 ? domain : NULL;
}

/* The part of the form that proves who asks. NULL if the certificate's key cannot sign. */
static const char *proof(struct arena *arena, const struct credential *credential, const char *url,
                         int64_t unix_ms)
{
    if (credential->secret)
        return text_format(arena, "client_secret=%s", url_escape(arena, credential->secret));
    const char *assertion = credential->assertion;
    if (credential->certificate)
        assertion = certificate_assertion(arena, credential->certificate, credential->client_id,
                                          url, unix_ms / 1000);
    if (!assertion)
        return NULL;
    return text_format(arena, "client_assertion_type=%s&client_assertion=%s",
                       url_escape(arena, ASSERTION_TYPE), url_escape(arena, assertion));
}

static struct finding judge(struct probe *probe, const struct credential *credential,
                            const struct http_reply *reply, struct grant *grant)
{
    struct arena *arena = probe->arena;
    struct finding finding = probe_judge_transport(probe, reply, ENTRA);
    if (finding.answer != ANSWER_YES)
        return finding;
    const cJSON *json = json_parse(arena, reply->body, reply->body_size);
    if (reply->status == 200 && grant_read(arena, json, "access_token", reply, grant)) {
        grant->tenant_id = credential->tenant_id;
        grant->client_id = credential->client_id;
        return finding;
    }
    if (!finding.request_id)
        finding.request_id = guid_parse(arena, json_text(json, "trace_id"));
    int code = reply->status >= 400 ? aadsts_in_reply(json) : 0;
    if (!code)
        return grant_unreadable(arena, finding, ENTRA);
    finding = aadsts_judge(arena, finding, code);
    if (code == AADSTS_WRONG_SECRET && guid_parse(arena, credential->secret))
        finding.advice = "The secret is a GUID, so it is most likely the secret's ID (key_id). "
                         "Give the secret's value instead.";
    return finding;
}

static struct finding ask(struct probe *probe, const struct credential *credential, const char *url,
                          const char *resource, int64_t *unix_ms, struct grant *grant)
{
    struct arena *arena = probe->arena;
    const char *proof_fields = proof(arena, credential, url, *unix_ms);
    if (!proof_fields)
        return (struct finding){.answer = ANSWER_NEVER,
                                .what = "the certificate's private key cannot sign"};
    struct http_request request = {
        .method = "POST",
        .url = url,
        .body = text_format(arena, "grant_type=client_credentials&client_id=%s&scope=%s%s&%s",
                            url_escape(arena, credential->client_id), url_escape(arena, resource),
                            url_escape(arena, "/.default"), proof_fields),
    };
    text_list_add(arena, &request.headers, "Content-Type: application/x-www-form-urlencoded");
    struct budget budget = {BUDGET_LOGIN, credential->client_id};
    struct http_reply reply = probe_send(probe, &request, &budget, 1);
    int64_t server_ms;
    if (http_date(&reply, &server_ms))
        *unix_ms = server_ms;
    return judge(probe, credential, &reply, grant);
}

struct finding exchange_credential(struct probe *probe, const struct credential *credential,
                                   const char *resource, struct grant *grant)
{
    const struct cloud *cloud;
    struct finding finding = cloud_get(probe, &cloud);
    if (finding.answer != ANSWER_YES)
        return finding;
    const char *url = text_format(probe->arena, "%s/%s/oauth2/v2.0/token", cloud->login,
                                  url_escape(probe->arena, credential->tenant_id));
    int64_t unix_ms = SECONDS(time(NULL));
    finding = ask(probe, credential, url, resource, &unix_ms, grant);
    /* This machine's clock is off: sign again by Entra's. */
    if (credential->certificate && text_equal(finding.code, AADSTS_OUT_OF_TIME))
        finding = ask(probe, credential, url, resource, &unix_ms, grant);
    return finding;
}
