#include "client/probe.h"

#include "client/trust.h"

static struct finding judge_failure(struct arena *arena, const struct http_reply *reply,
                                    const char *service_name)
{
    struct finding finding = {
        .answer = ANSWER_NONE,
        .what = text_format(arena, "%s gave no answer: %s", service_name, reply->failure_text),
        .advice = "Check that this machine can reach it, and HTTPS_PROXY and NO_PROXY if a proxy "
                  "is in the way.",
    };
    if (reply->failure == HTTP_UNTRUSTED) {
        finding.answer = ANSWER_NEVER;
        finding.what = text_format(arena, "the certificate of %s is not trusted: %s", service_name,
                                   reply->failure_text);
        finding.advice = trust_advice();
    } else if (reply->failure == HTTP_UNSENDABLE) {
        finding.answer = ANSWER_NEVER;
        finding.what = text_format(arena, "the request to %s cannot be sent: %s", service_name,
                                   reply->failure_text);
        finding.advice = NULL;
    } else if (reply->failure == HTTP_TOO_LARGE) {
        finding.over_limit = true;
        finding.advice = "Check something that has a smaller reply.";
    }
    return finding;
}

static const char *request_id(const struct http_reply *reply)
{
    const char *id = finding_identifier(http_header(reply, "x-ms-request-id"));
    return id ? id : finding_identifier(http_header(reply, "request-id"));
}

struct finding probe_judge_transport(struct probe *probe, const struct http_reply *reply,
                                     const char *service_name)
{
    if (reply->failure)
        return judge_failure(probe->arena, reply, service_name);

    struct finding finding = {
        .answer = ANSWER_YES, .status = reply->status, .request_id = request_id(reply)};
    const char *trouble = NULL;
    const char *advice = NULL;
    if (reply->status == 429) {
        trouble = "is throttling this caller";
        advice = "Something else may be using up the same quota. Lower -parallelism, or raise "
                 "timeout.";
    } else if (reply->status >= 500 || reply->status == 408) {
        trouble = "failed to answer";
        advice = "The service may have an outage. Try again later.";
    } else if (reply->status < 200 || (reply->status >= 300 && reply->status < 400)) {
        trouble = "answered with a redirect, which is never followed";
        advice = "A proxy or a sign-in page may be in the way.";
    } else {
        return finding;
    }
    return finding_revise(finding, ANSWER_NONE,
                          text_format(probe->arena, "%s %s", service_name, trouble), advice);
}

struct finding probe_persist(struct probe *probe, int64_t patience_ms,
                             struct finding (*attempt)(struct probe *, void *), void *argument)
{
    enum { FIRST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 4000 };
    int64_t give_up_ms = clock_now_ms() + patience_ms;
    int over_limit_count = 0;
    for (int64_t pause_ms = FIRST_PAUSE_MS;; pause_ms *= pause_ms < LONGEST_PAUSE_MS ? 2 : 1) {
        struct finding finding = attempt(probe, argument);
        over_limit_count += finding.over_limit;
        int64_t again_ms = clock_now_ms() + pause_ms;
        if (finding.answer != ANSWER_NONE || over_limit_count == REFUSALS_TO_BELIEVE ||
            again_ms > give_up_ms || !context_sleep_until(probe->context, again_ms))
            return finding;
    }
}
