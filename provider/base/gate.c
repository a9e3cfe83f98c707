#include "base/gate.h"

#include <pthread.h>

struct gate_waiter {
    struct gate_waiter *previous, *next;
    struct context *context;
    bool admitted;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void dequeue(struct gate *gate, struct gate_waiter *waiter)
{
    *(waiter->previous ? &waiter->previous->next : &gate->first) = waiter->next;
    *(waiter->next ? &waiter->next->previous : &gate->last) = waiter->previous;
}

bool gate_enter(struct gate *gate, struct context *context)
{
    pthread_mutex_lock(&lock);
    if (!gate->held) {
        gate->held = true;
        pthread_mutex_unlock(&lock);
        return true;
    }

    struct gate_waiter *waiter = memory_alloc(sizeof *waiter);
    *waiter = (struct gate_waiter){.previous = gate->last, .context = context};
    *(gate->last ? &gate->last->next : &gate->first) = waiter;
    gate->last = waiter;
    for (bool alive = true; alive && !waiter->admitted;) {
        pthread_mutex_unlock(&lock);
        alive = context_wait(context, NO_DEADLINE);
        pthread_mutex_lock(&lock);
    }
    bool admitted = waiter->admitted;
    if (!admitted)
        dequeue(gate, waiter);
    pthread_mutex_unlock(&lock);
    memory_free(waiter);
    return admitted;
}

void gate_leave(struct gate *gate)
{
    pthread_mutex_lock(&lock);
    struct gate_waiter *waiter = gate->first;
    gate->held = waiter != NULL;
    if (waiter) {
        dequeue(gate, waiter);
        waiter->admitted = true;
        context_wake(waiter->context);
    }
    pthread_mutex_unlock(&lock);
}
