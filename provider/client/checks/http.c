#include "client/checks/http.h"

#include "base/duration.h"
#include "base/json.h"
#include "client/checks/http_tls.h"
#include "client/url.h"

#include <string.h>

/* Failures that stay this rare for this long belong to the endpoint, and will not pass. */
#define STEADY_AFTER_MS MINUTES(1)
#define STEADY_REQUESTS_PER_FAILURE 5

/* Since the first success. */
struct history {
    _Atomic int64_t started_ms, requests, failures;
    atomic_bool excused;
};

struct http_check {
    struct check check;
    struct http_request request;
    struct budget budget;
    const struct value *status_codes; /* null for any 2xx */
    const char *body_contains;
    struct history *history;
};

static bool status_expected(const struct http_check *http, long status)
{
    if (!value_is_set(http->status_codes))
        return status >= 200 && status <= 299;
    for (size_t i = 0; i < http->status_codes->count; i++)
        if (http->status_codes->items[i].value->number == (double)status)
            return true;
    return false;
}

/* The body may hold NUL bytes. */
static bool body_expected(const struct http_check *http, const struct http_reply *reply)
{
    if (text_is_empty(http->body_contains))
        return true;
    for (size_t at = 0; at < reply->body_size; at += strlen(reply->body + at) + 1)
        if (strstr(reply->body + at, http->body_contains))
            return true;
    return false;
}

static const char *advice_on_status(long status)
{
    if (status >= 300 && status <= 399)
        return "Redirects are not followed. Give the final URL, or add this status to "
               "status_codes.";
    if (status == 401 || status == 403)
        return "The server refuses the request's credentials, which come only from this block. "
               "Check headers and the client certificate, and what they are allowed to do.";
    if (status >= 500)
        return "The server, or something that it calls, such as an admission webhook, is failing. "
               "Look at its logs, or raise timeout if it is slow to start.";
    return "Check url, method and body, or add this status to status_codes.";
}

/* Azure's failing says nothing about an object. Here the endpoint itself is awaited, so a request
 * that fails is a miss: the consumer's would have failed too. */
static struct finding judge_failure(struct arena *arena, const struct http_reply *reply)
{
    struct finding finding = {
        .answer = ANSWER_NOT_YET,
        .what = text_format(arena, "the request failed: %s", reply->failure_text),
    };
    switch (reply->failure) {
    case HTTP_INTERRUPTED:
        return FINDING_INTERRUPTED;
    case HTTP_UNSENDABLE:
        finding.answer = ANSWER_NEVER;
        finding.advice = "Check url, headers, the certificates and the key.";
        break;
    case HTTP_TOO_LARGE:
        finding.answer = ANSWER_NONE;
        finding.over_limit = true;
        finding.advice = "Ask for a smaller reply, or use the method HEAD.";
        break;
    case HTTP_UNRESOLVED:
        finding.advice = "Check the host's name. A private name resolves only inside its network.";
        break;
    case HTTP_UNTRUSTED:
        finding.advice = "The server's certificate is not trusted for this host. It may be yet to "
                         "be issued; if it comes from a private authority, set ca_certificate_pem.";
        break;
    default:
        finding.advice = "Check the host and port, any firewall or proxy on the way, and whether "
                         "the server asks for a client certificate.";
    }
    return finding;
}

static struct finding judge_reply(const struct http_check *http, const struct http_reply *reply)
{
    struct finding finding = {.answer = ANSWER_NOT_YET, .status = reply->status};
    if (status_expected(http, reply->status)) {
        if (body_expected(http, reply)) {
            finding.answer = ANSWER_YES;
        } else {
            finding.what = "the reply does not contain body_contains";
            finding.advice = "The text must match exactly, in case and spacing too.";
        }
    } else if (reply->status == 429) {
        /* The one failure that polling itself may have caused. */
        finding.answer = ANSWER_NONE;
        finding.what = "the server is throttling requests";
        finding.advice = "Set consecutive_successes to send only one request a second.";
    } else {
        finding.what = "the reply has an unexpected status";
        finding.advice = advice_on_status(reply->status);
    }
    return finding;
}

/* Notes a sample, and tells whether the endpoint's failures are by now only background noise. */
static bool note_sample(struct history *history, bool succeeded, bool failed)
{
    int64_t unstarted = 0;
    if (succeeded)
        atomic_compare_exchange_strong(&history->started_ms, &unstarted, clock_now_ms());
    if (history->started_ms == 0)
        return false;
    int64_t requests = ++history->requests;
    int64_t failures = atomic_fetch_add(&history->failures, failed) + failed;
    return failures > 0 && failures * STEADY_REQUESTS_PER_FAILURE < requests &&
           clock_now_ms() - history->started_ms >= STEADY_AFTER_MS;
}

static struct observation observe(struct probe *probe, const struct check *check)
{
    const struct http_check *http = (const struct http_check *)check;
    struct http_reply reply = probe_send(probe, &http->request, &http->budget, 1);
    struct observation seen = {.finding = reply.failure == HTTP_ANSWERED
                                              ? judge_reply(http, &reply)
                                              : judge_failure(probe->arena, &reply)};
    bool failed =
        seen.finding.answer == ANSWER_NOT_YET &&
        (reply.status >= 500 || reply.failure == HTTP_BROKEN || reply.failure == HTTP_UNREACHABLE);
    if (!note_sample(http->history, seen.finding.answer == ANSWER_YES, failed))
        return seen;
    if (failed) {
        seen.finding.answer = ANSWER_NONE;
        http->history->excused = true;
    }
    if (http->history->excused)
        seen.warning = "Some requests kept failing for over a minute, so they were taken for the "
                       "endpoint's usual state. Whatever uses it next may fail likewise.";
    return seen;
}

/* As RFC 9110 defines the names of methods and headers. */
static bool is_token(const char *text)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                  "!#$%&'*+-.^_`|~";
    return text[0] && !text[strspn(text, allowed)];
}

static bool has_control_character(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if ((*at < ' ' && *at != '\t') || *at == 0x7f)
            return true;
    return false;
}

static const char *read_method(struct arena *arena, const struct value *block,
                               const struct path *at, struct diags *diags)
{
    char *method = text_trim(arena, value_text(block, "method"));
    if (!method)
        return "GET";
    if (!is_token(method))
        diag_invalid(diags, at, "method", "A method is one word, such as GET, HEAD or POST.");
    for (char *letter = method; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    return method;
}

/* Messages quote neither names nor values: a whole header may have been given as a name. */
static void read_headers(struct arena *arena, const struct value *block, const struct path *at,
                         struct diags *diags, struct http_request *request)
{
    const struct value *headers = value_get(block, "headers");
    bool has_content_type = false;
    for (size_t i = 0; i < headers->count; i++) {
        const char *name = text_trim(arena, headers->items[i].key);
        const char *text = text_trim(arena, headers->items[i].value->string);
        if (!is_token(name))
            diag_invalid(diags, at, "headers",
                         "A header's name is one word with no colon, such as Authorization.");
        else if (text && has_control_character(text))
            diag_invalid(diags, at, "headers",
                         "A header's value cannot hold a line break or other control character.");
        if (!text)
            continue;
        has_content_type |= text_equal_fold(name, "Content-Type");
        /* libcurl drops a header with nothing after its colon, and sends "Name;" as empty. */
        text_list_add(arena, &request->headers,
                      text_format(arena, "%s%s%s", name, text[0] ? ": " : ";", text));
    }
    if (!has_content_type && request->body &&
        json_parse(arena, request->body, strlen(request->body)))
        text_list_add(arena, &request->headers, "Content-Type: application/json");
}

static void read_expectation(struct http_check *http, const struct value *block,
                             const struct path *at, struct diags *diags)
{
    http->status_codes = value_get(block, "status_codes");
    http->body_contains = value_text(block, "body_contains");
    if (http->status_codes->kind == VALUE_LIST && http->status_codes->count == 0)
        diag_invalid(diags, at, "status_codes",
                     "No reply can match an empty set. Leave it out to accept any 2xx status.");
    if (!text_is_empty(http->body_contains) && text_equal(http->request.method, "HEAD"))
        diag_invalid(diags, at, "body_contains", "A reply to HEAD has no body. Use GET.");
}

struct check *http_check_read(struct arena *arena, const struct value *block, const struct path *at,
                              struct diags *diags)
{
    struct http_check *http = ARENA_NEW(arena, struct http_check);
    http->check =
        (struct check){.observe = observe, .pace = BUDGET_HOST, .awaits_stragglers = true};
    http->history = ARENA_NEW(arena, struct history);
    http->request = (struct http_request){
        .method = read_method(arena, block, at, diags),
        .url = text_trim(arena, value_text(block, "url")),
        .body = value_text(block, "body"),
        .fresh_dns = true,
    };
    read_headers(arena, block, at, diags, &http->request);
    http_tls_read(arena, block, at, diags, &http->request);
    read_expectation(http, block, at, diags);

    struct url url;
    if (http->request.url && url_parse(arena, http->request.url, &url)) {
        http->check.name =
            text_format(arena, "%s %s%s", http->request.method, url.origin, url.path);
        http->budget = (struct budget){BUDGET_HOST, url.origin};
    } else if (http->request.url) {
        diag_invalid(diags, at, "url",
                     "This is not an absolute URL. It must start with https:// or http://, and "
                     "a space in it must be written %%20.");
    }
    return &http->check;
}
