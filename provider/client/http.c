#include "client/http.h"

#include "base/duration.h"
#include "base/limits.h"
#include "base/log.h"
#include "client/proxy.h"
#include "client/transfer.h"
#include "client/trust.h"
#include "client/url.h"

#include <math.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_MS SECONDS(20)
#define CONNECT_TIMEOUT_MS SECONDS(10)
/* Short, so that samples follow DNS from one front end to the next. */
#define DNS_CACHE_SECONDS 5L
#define LONGEST_RETRY_AFTER_MS MINUTES(5)

struct exchange {
    struct arena *arena;
    const struct http_request *request;
    struct text_list headers;
    size_t header_bytes;
    char *body;
    size_t body_size, body_capacity;
    bool too_large;
    char error_text[CURL_ERROR_SIZE];
};

static size_t receive_header(char *line, size_t unit, size_t count, void *argument)
{
    struct exchange *exchange = argument;
    size_t size = unit * count;
    exchange->header_bytes += size;
    exchange->too_large = exchange->header_bytes > LIMIT_REPLY_HEADER_BYTES;
    if (exchange->too_large)
        return 0;

    char *header = text_copy_bytes(exchange->arena, line, size);
    while (size > 0 && strchr(" \t\r\n", header[size - 1]))
        header[--size] = '\0';
    if (text_starts_fold(header, "HTTP/")) /* what came before was an interim reply */
        exchange->headers = (struct text_list){0};
    else if (*header)
        text_list_add(exchange->arena, &exchange->headers, header);
    return unit * count;
}

static size_t receive_body(char *bytes, size_t unit, size_t count, void *argument)
{
    struct exchange *exchange = argument;
    size_t size = exchange->body_size + unit * count;
    exchange->too_large = size > LIMIT_REPLY_BYTES;
    if (exchange->too_large)
        return 0;
    if (size >= exchange->body_capacity) {
        exchange->body_capacity = (2 * size < LIMIT_REPLY_BYTES ? 2 * size : LIMIT_REPLY_BYTES) + 1;
        exchange->body = memory_resize(exchange->body, exchange->body_capacity);
    }
    memcpy(exchange->body + exchange->body_size, bytes, unit * count);
    exchange->body_size = size;
    return unit * count;
}

static CURLcode install_trust(CURL *handle, void *tls, void *argument)
{
    (void)handle;
    const struct exchange *exchange = argument;
    /* libcurl adds a request's own authority to whichever store is set, perhaps after this call,
     * so that server must never get the shared one. An HTTPS proxy is known by set_tls' mark. */
    bool is_proxy = SSL_CTX_get_max_proto_version(tls) == TLS1_3_VERSION;
    if (!exchange->request->ca_pem || is_proxy)
        SSL_CTX_set1_cert_store(tls, trust_store());
    return CURLE_OK;
}

static void set_pem(CURL *handle, CURLoption option, const char *pem)
{
    if (!pem)
        return;
    struct curl_blob blob = {.data = (char *)pem, .len = strlen(pem), .flags = CURL_BLOB_COPY};
    curl_easy_setopt(handle, option, &blob);
}

static void set_tls(CURL *handle, struct exchange *exchange)
{
    /* libcurl would parse its own bundle again for each connection. */
    curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, NULL);
    curl_easy_setopt(handle, CURLOPT_PROXY_CAPATH, NULL);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, install_trust);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_DATA, exchange);
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    /* The ceiling only marks a proxy's handshake, which nothing else tells from the server's. */
    curl_easy_setopt(handle, CURLOPT_PROXY_SSLVERSION,
                     (long)CURL_SSLVERSION_TLSv1_2 | (long)CURL_SSLVERSION_MAX_TLSv1_3);
    set_pem(handle, CURLOPT_CAINFO_BLOB, exchange->request->ca_pem);
    set_pem(handle, CURLOPT_SSLCERT_BLOB, exchange->request->client_cert_pem);
    set_pem(handle, CURLOPT_SSLKEY_BLOB, exchange->request->client_key_pem);
    /* Or OpenSSL would ask for an encrypted key's password on the terminal. */
    curl_easy_setopt(handle, CURLOPT_KEYPASSWD, "");
}

static void set_proxy(CURL *handle, struct proxy proxy)
{
    curl_easy_setopt(handle, CURLOPT_PROXY, proxy.url);
    curl_easy_setopt(handle, CURLOPT_PROXYPORT, proxy.default_port);
    curl_easy_setopt(handle, CURLOPT_NOPROXY, proxy.exceptions);
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
}

static void set_connection(CURL *handle, const struct http_request *request)
{
    /* A kept connection or a resumed TLS handshake could pin the samples to one replica. */
    curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(handle, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_DNS_CACHE_TIMEOUT,
                     request->fresh_dns ? 0L : DNS_CACHE_SECONDS);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                     (long)(request->timeout_ms ? request->timeout_ms : DEFAULT_TIMEOUT_MS));
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* never wait for a stuck resolver */
}

static void free_header_list(void *list)
{
    curl_slist_free_all(list);
}

static void set_message(CURL *handle, struct exchange *exchange, const char *method)
{
    const struct http_request *request = exchange->request;
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "terraform-provider-propagation/" PROVIDER_VERSION);
    if (text_equal(method, "HEAD"))
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    else if (request->body || text_equal(method, "POST") || text_equal(method, "PUT"))
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body ? request->body : "");

    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    for (size_t i = 0; i < request->headers.count; i++)
        headers = curl_slist_append(headers, request->headers.items[i]);
    arena_defer(exchange->arena, free_header_list, headers);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);

    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, exchange->error_text);
}

static struct http_reply failed(enum http_failure failure, const char *text)
{
    return (struct http_reply){.failure = failure, .failure_text = text, .body = ""};
}

static struct http_reply read_result(CURL *handle, struct exchange *exchange, CURLcode result)
{
    long proxy_status = 0;
    curl_easy_getinfo(handle, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    curl_off_t handshake_us = 0;
    curl_easy_getinfo(handle, CURLINFO_APPCONNECT_TIME_T, &handshake_us);
    if (exchange->too_large)
        return failed(HTTP_TOO_LARGE,
                      text_format(exchange->arena,
                                  "the reply is over the limit of %d MiB, or %d KiB of headers",
                                  (int)(LIMIT_REPLY_BYTES >> 20),
                                  (int)(LIMIT_REPLY_HEADER_BYTES >> 10)));
    if (proxy_status >= 300)
        return failed(HTTP_UNREACHABLE,
                      text_format(exchange->arena, "the proxy answered %ld", proxy_status));

    switch (result) {
    case CURLE_OK: {
        struct http_reply reply = {.headers = exchange->headers,
                                   .body = exchange->body ? exchange->body : "",
                                   .body_size = exchange->body_size};
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
        return reply;
    }
    case CURLE_ABORTED_BY_CALLBACK:
        return failed(HTTP_INTERRUPTED, "no reply came in time");
    case CURLE_COULDNT_RESOLVE_HOST:
        return failed(HTTP_UNRESOLVED, "its host name does not resolve");
    case CURLE_PEER_FAILED_VERIFICATION:
        /* Only here is libcurl's own text used. Elsewhere it may quote a URL or a proxy's login. */
        return failed(HTTP_UNTRUSTED,
                      text_printable(exchange->arena, exchange->error_text, CURL_ERROR_SIZE));
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_URL_MALFORMAT:
        return failed(HTTP_UNSENDABLE, curl_easy_strerror(result));
    default:
        return failed(handshake_us ? HTTP_BROKEN : HTTP_UNREACHABLE, curl_easy_strerror(result));
    }
}

struct http_reply http_send(struct context *context, struct arena *arena,
                            const struct http_request *request)
{
    const char *method = request->method ? request->method : "GET";
    struct url url;
    if (!url_parse(arena, request->url, &url))
        return failed(HTTP_UNSENDABLE, "the URL is not a valid http or https URL");
    for (size_t i = 0; i < request->headers.count; i++)
        if (strpbrk(request->headers.items[i], "\r\n"))
            return failed(HTTP_UNSENDABLE, "a header holds a line break");

    CURL *handle = curl_easy_init();
    if (!handle)
        memory_exhausted("resources for libcurl");
    struct exchange exchange = {.arena = arena, .request = request};
    set_connection(handle, request);
    set_proxy(handle, request->bypass_proxy ? (struct proxy){.url = ""} : proxy_for(arena, &url));
    set_tls(handle, &exchange);
    set_message(handle, &exchange, method);
    CURLcode result = transfer_perform(context, handle);
    struct http_reply reply = read_result(handle, &exchange, result);
    curl_easy_cleanup(handle);
    arena_defer(arena, memory_free, exchange.body);

    if (reply.failure)
        log_trace("%s %s%s: %s", method, url.origin, url.path, reply.failure_text);
    else
        log_trace("%s %s%s: %ld", method, url.origin, url.path, reply.status);
    return reply;
}

bool http_request_equal(const struct http_request *left, const struct http_request *right)
{
    bool equal = text_equal(left->url, right->url) && text_same(left->method, right->method) &&
                 text_same(left->body, right->body) && left->bypass_proxy == right->bypass_proxy &&
                 left->fresh_dns == right->fresh_dns && left->timeout_ms == right->timeout_ms &&
                 text_same(left->ca_pem, right->ca_pem) &&
                 text_same(left->client_cert_pem, right->client_cert_pem) &&
                 text_same(left->client_key_pem, right->client_key_pem) &&
                 left->headers.count == right->headers.count;
    for (size_t i = 0; equal && i < left->headers.count; i++)
        equal = text_equal(left->headers.items[i], right->headers.items[i]);
    return equal;
}

const char *http_header(const struct http_reply *reply, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < reply->headers.count; i++) {
        const char *header = reply->headers.items[i];
        if (text_starts_fold(header, name) && header[length] == ':')
            return header + length + 1 + strspn(header + length + 1, " \t");
    }
    return NULL;
}

static bool read_date(const char *text, int64_t *unix_ms)
{
    time_t seconds = text ? curl_getdate(text, NULL) : -1;
    *unix_ms = SECONDS(seconds);
    return seconds > 0;
}

bool http_date(const struct http_reply *reply, int64_t *unix_ms)
{
    return read_date(http_header(reply, "Date"), unix_ms);
}

int64_t http_retry_after_ms(const struct http_reply *reply)
{
    const char *text = http_header(reply, "Retry-After");
    if (!text)
        return 0;
    /* Graph sends fractions of a second, which libcurl's own reading of this header drops. */
    char *end = NULL;
    double delay_ms = ceil(strtod(text, &end) * 1000);
    if (*end) {
        int64_t until_ms = 0;
        int64_t now_ms = 0;
        bool is_date = read_date(text, &until_ms) && http_date(reply, &now_ms);
        delay_ms = is_date ? (double)(until_ms - now_ms) : 0;
    }
    return delay_ms > 0 ? (int64_t)fmin(delay_ms, (double)LONGEST_RETRY_AFTER_MS) : 0;
}
