#include "base/worker.h"

#include "base/memory.h"

#include <pthread.h>

/* Small enough for thousands of threads under a cap on address space. */
#define STACK_BYTES ((size_t)512 * 1024)
#define MOST_IDLE 64

struct worker {
    struct worker *next_idle;
    pthread_cond_t has_job;
    void (*job)(void *);
    void *argument;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker *idle;
static int idle_count;

static void *work(void *argument)
{
    struct worker *worker = argument;
    while (worker->job) {
        worker->job(worker->argument);
        pthread_mutex_lock(&lock);
        worker->job = NULL;
        if (idle_count < MOST_IDLE) {
            worker->next_idle = idle;
            idle = worker;
            idle_count++;
            while (!worker->job)
                pthread_cond_wait(&worker->has_job, &lock);
        }
        pthread_mutex_unlock(&lock);
    }
    pthread_cond_destroy(&worker->has_job);
    memory_free(worker);
    return NULL;
}

static void start_worker(void (*job)(void *), void *argument)
{
    struct worker *worker = memory_alloc(sizeof *worker);
    *worker = (struct worker){.job = job, .argument = argument};
    pthread_cond_init(&worker->has_job, NULL);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, work, worker) != 0)
        memory_exhausted("threads");
    pthread_attr_destroy(&attributes);
}

void worker_run(void (*job)(void *), void *argument)
{
    pthread_mutex_lock(&lock);
    struct worker *worker = idle;
    if (worker) {
        idle = worker->next_idle;
        idle_count--;
        worker->job = job;
        worker->argument = argument;
        pthread_cond_signal(&worker->has_job);
    }
    pthread_mutex_unlock(&lock);
    if (!worker)
        start_worker(job, argument);
}
