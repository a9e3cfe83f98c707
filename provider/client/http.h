/* One HTTP exchange on a connection of its own, with no cookies and no redirects. */
#pragma once

#include "base/context.h"
#include "base/text.h"

struct http_request {
    const char *method; /* default GET */
    const char *url;
    struct text_list headers; /* "Name: value"; one with a line break is refused */
    const char *body;
    bool bypass_proxy;
    bool fresh_dns;
    int64_t timeout_ms; /* default 20 s */
    const char *ca_pem; /* trusted in place of the system's authorities */
    const char *client_cert_pem;
    const char *client_key_pem;
};

enum http_failure {
    HTTP_ANSWERED,
    HTTP_INTERRUPTED, /* the context ended */
    HTTP_UNRESOLVED,
    HTTP_UNTRUSTED,
    HTTP_TOO_LARGE,
    HTTP_UNSENDABLE,  /* a bad URL, header, certificate or key */
    HTTP_UNREACHABLE, /* no TLS connection was made */
    HTTP_BROKEN,      /* reset, cut short or stalled */
};

struct http_reply {
    enum http_failure failure;
    const char *failure_text; /* names no part of the request */
    long status;              /* 0 after a failure */
    struct text_list headers;
    const char *body; /* never NULL, and followed by a NUL */
    size_t body_size;
};

bool http_request_equal(const struct http_request *left, const struct http_request *right);

/* Blocks. Probes use probe_send, which also keeps to the rate budgets. */
struct http_reply http_send(struct context *context, struct arena *arena,
                            const struct http_request *request);

/* Trimmed, or NULL. */
const char *http_header(const struct http_reply *reply, const char *name);

/* How long the reply asks callers to stay away, or 0. */
int64_t http_retry_after_ms(const struct http_reply *reply);

/* The server's own clock when it replied, in whole seconds' precision. */
MUST_USE bool http_date(const struct http_reply *reply, int64_t *unix_ms);
