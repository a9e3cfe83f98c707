/* Authenticated reads of Azure. This is the only place that attaches an access token to a request,
 * and it does so only for a host that belongs to that service in the configured cloud. */
#pragma once

#include "base/json.h"
#include "client/auth/token.h"
#include "client/cloud.h"

enum service {
    SERVICE_GRAPH,
    SERVICE_ARM,
    SERVICE_VAULT,
    SERVICE_STORAGE,
    SERVICE_APP_CONFIG,
    SERVICE_REGISTRY,
};

struct azure_request {
    enum service service;
    const char *method; /* default GET */
    /* Already encoded: an absolute URL, or for Graph and ARM a path such as "/v1.0/users/...". */
    const char *target;
    struct text_list headers;
    const char *body;
    /* Sends no token of its own accord. The registry takes tokens in a form, or its own kind. */
    bool anonymous;
    /* A success need not be a JSON object: the caller will read the body itself. */
    bool raw;
};

struct azure_reply {
    /* yes        2xx with a JSON object that is neither empty nor an error
     * not yet    404 with Azure's error code (and `missing`); 403 from all but Graph
     * no answer  throttled, 5xx, cut off, a redirect, an expired token, or a reply that cannot be
     *            read, which includes a 4xx without an error code
     * never      403 from Graph; other 4xx; a foreign host; an untrusted certificate; no login */
    struct finding finding;
    /* Its status is 0 if the service itself was not heard from, as after a failed login. */
    struct http_reply http;
    const cJSON *json;  /* the body, if it is JSON */
    struct token token; /* who asked */
};

/* Asks as `probe->client`. To ask as someone else, give a probe a client of theirs. */
struct azure_reply azure_send(struct probe *probe, const struct azure_request *request);
struct azure_reply azure_get(struct probe *probe, enum service service, const char *target);

/* Follows next links. After a "yes", `json` is one array with the items of every page. */
struct azure_reply azure_list(struct probe *probe, enum service service, const char *target);

/* What the host names of a data plane end in. NULL for Graph, for ARM and if the cloud lacks it. */
const char *azure_host_suffix(const struct cloud *cloud, enum service service);

/* What a token for `service` is asked for, without "/.default". NULL if the cloud lacks it. */
const char *azure_token_resource(struct arena *arena, const struct cloud *cloud,
                                 enum service service);

/* When the object with this RFC 3339 `timestamp` came to be, on our monotonic clock. Its age is
 * measured against the reply's own date, so skew does not matter. 0 if that is unknown or lies in
 * the future. */
int64_t azure_birth_ms(const struct azure_reply *reply, const char *timestamp);
