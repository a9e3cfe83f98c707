/* Many waits on one object ask the same thing, and would starve each other of one budget. So a
 * request that leaves also answers every equal one that is still queued. None of those can get a
 * reply that was asked for before it was. */
#include "client/probe.h"

#include "base/duration.h"
#include "base/log.h"

#include <pthread.h>

/* One exchange. It lives until the arena of each probe that shares it has been released. */
struct flight {
    atomic_int sharers;
    struct gate landing; /* held until `reply` is there */
    struct arena arena;
    int64_t sent_ms;
    struct http_reply reply;
};

/* A request that is queued for its budgets. */
struct ticket {
    struct ticket *next, **link;
    const struct http_request *request;
    struct context *queueing;
    uint64_t *last_flight;
    struct flight *flight; /* set as it leaves the queue, unless its context ended */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ticket *tickets;
static uint64_t flight_number;

static void note_sent(struct probe *probe, int64_t sent_ms)
{
    probe->sent_ms = sent_ms;
    probe->queued = false;
    if (probe->loop)
        context_wake(probe->loop);
}

bool probe_spend(struct probe *probe, const struct budget *budgets, size_t count)
{
    probe->queued = true;
    bool allowed = budget_spend(probe->context, budgets, count);
    note_sent(probe, clock_now_ms());
    return allowed;
}

static void enlist(struct ticket *ticket)
{
    pthread_mutex_lock(&lock);
    ticket->link = &tickets;
    ticket->next = tickets;
    if (tickets)
        tickets->link = &ticket->next;
    tickets = ticket;
    pthread_mutex_unlock(&lock);
}

static void board(struct ticket *ticket, struct flight *flight)
{
    ticket->flight = flight;
    flight->sharers++;
    if (ticket->last_flight)
        *ticket->last_flight = flight_number;
    context_cancel(ticket->queueing);
}

/* Call with the lock. */
static void depart(struct ticket *first)
{
    struct flight *flight = memory_alloc(sizeof *flight);
    *flight = (struct flight){.landing.held = true, .sent_ms = clock_now_ms()};
    flight_number++;
    board(first, flight);
    for (struct ticket *other = tickets; other; other = other->next) {
        bool is_aboard =
            other->flight || (other->last_flight && *other->last_flight == flight_number);
        if (!is_aboard && http_request_equal(other->request, first->request))
            board(other, flight);
    }
}

/* True if it falls to this ticket to send the request. */
static bool delist(struct ticket *ticket, bool allowed)
{
    pthread_mutex_lock(&lock);
    *ticket->link = ticket->next;
    if (ticket->next)
        ticket->next->link = ticket->link;
    bool sends = allowed && !ticket->flight;
    if (sends)
        depart(ticket);
    pthread_mutex_unlock(&lock);
    return sends;
}

static void release_flight(void *argument)
{
    struct flight *flight = argument;
    if (--flight->sharers > 0)
        return;
    arena_release(&flight->arena);
    memory_free(flight);
}

static void fly(struct probe *probe, const struct ticket *ticket, struct budget narrowest)
{
    struct flight *flight = ticket->flight;
    note_sent(probe, flight->sent_ms);
    flight->reply = http_send(probe->context, &flight->arena, ticket->request);
    long status = flight->reply.status;
    int64_t pause_ms = status == 429 || status >= 500 ? http_retry_after_ms(&flight->reply) : 0;
    if (pause_ms > 0) {
        log_debug("Pausing for %s, as Retry-After asks", duration_format(probe->arena, pause_ms));
        budget_pause(narrowest, pause_ms);
    }
    gate_leave(&flight->landing);
}

/* The probe counts as queued until the reply is there, so sharing adds no samples in flight. */
static bool await_landing(struct probe *probe, struct flight *flight)
{
    if (!gate_enter(&flight->landing, probe->context))
        return false;
    gate_leave(&flight->landing);
    note_sent(probe, flight->sent_ms);
    return true;
}

/* NULL if the context ended. */
static const struct flight *take_flight(struct probe *probe, const struct http_request *request,
                                        const struct budget *budgets, size_t count)
{
    SCOPED_CONTEXT(queueing, probe->context, NO_DEADLINE);
    struct ticket *ticket = ARENA_NEW(probe->arena, struct ticket);
    *ticket = (struct ticket){
        .request = request, .queueing = queueing, .last_flight = probe->last_flight};
    probe->queued = true;
    enlist(ticket);
    bool allowed = budget_spend(queueing, budgets, count);
    bool sends = delist(ticket, allowed);
    if (sends)
        fly(probe, ticket, budgets[0]);
    if (allowed)
        budget_finish(budgets, count);
    if (!ticket->flight)
        return NULL;
    arena_defer(probe->arena, release_flight, ticket->flight);
    return sends || await_landing(probe, ticket->flight) ? ticket->flight : NULL;
}

struct http_reply probe_send(struct probe *probe, const struct http_request *request,
                             const struct budget *budgets, size_t count)
{
    /* A shared request is cut off when its sender's wait ends. The others then queue again. */
    for (const struct flight *flight; (flight = take_flight(probe, request, budgets, count));)
        if (flight->reply.failure != HTTP_INTERRUPTED)
            return flight->reply;
    return (struct http_reply){
        .failure = HTTP_INTERRUPTED, .failure_text = FINDING_INTERRUPTED.what, .body = ""};
}
