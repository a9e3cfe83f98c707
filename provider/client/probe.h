/* One attempt to learn something, on one thread. Start one as {.client, .context, .arena}. All
 * that it yields lives in its arena. */
#pragma once

#include "client/budget.h"
#include "client/client.h"
#include "client/finding.h"
#include "client/http.h"

#include <stdatomic.h>

struct probe {
    struct client *client;
    struct context *context;
    struct arena *arena;

    /* Kept up by the functions below and by azure_send, for the wait loop. */
    struct context *loop;  /* woken as each request leaves; may be NULL */
    atomic_bool queued;    /* waiting for a budget now */
    uint64_t *last_flight; /* common to one check's samples, which never share a reply; or NULL */
    int64_t sent_ms;       /* when the latest request left */
    bool sticky;           /* Graph was read as a signed-in user, who stays on one replica */
};

/* For a request that is not HTTP. False if the context ended; else call budget_finish after it. */
MUST_USE bool probe_spend(struct probe *probe, const struct budget *budgets, size_t count);

/* Queues for the budgets, of which there is at least one, sends, and pauses the first of them if
 * the reply asks for that. The reply may be shared with other probes that had queued the same
 * request. */
struct http_reply probe_send(struct probe *probe, const struct http_request *request,
                             const struct budget *budgets, size_t count);

/* Judges what any Azure service may send. Failures, throttling, redirects and 5xx are "no answer";
 * an untrusted certificate is "never". All else is "yes", for the caller to judge further. The
 * status and the request ID are filled in. `service_name` is for messages. */
struct finding probe_judge_transport(struct probe *probe, const struct http_reply *reply,
                                     const char *service_name);

/* Repeats `attempt` while it gets no answer, with growing pauses, for `patience_ms` at most. It is
 * for reads outside a wait, where one lost reply should not fail a plan. */
struct finding probe_persist(struct probe *probe, int64_t patience_ms,
                             struct finding (*attempt)(struct probe *, void *), void *argument);
