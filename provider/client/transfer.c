#include "client/transfer.h"

#include "base/worker.h"

#include <limits.h>
#include <pthread.h>

/* Keeps well inside a limit of 1,024 open files when a service stalls. */
#define MOST_CONNECTIONS 256L

struct transfer {
    struct transfer *next;
    CURL *handle;
    struct context *waiter;
    bool started, abandoned, over;
    CURLcode result;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t some_abandoned_over = PTHREAD_COND_INITIALIZER;
static struct transfer *transfers;
static CURLM *multi;

static void finish(struct transfer **link, CURLcode result)
{
    struct transfer *transfer = *link;
    *link = transfer->next;
    curl_multi_remove_handle(multi, transfer->handle);
    transfer->result = result;
    transfer->over = true;
    if (transfer->abandoned)
        pthread_cond_broadcast(&some_abandoned_over);
    else
        context_wake(transfer->waiter);
}

static void start_and_abandon(void)
{
    for (struct transfer **link = &transfers; *link;) {
        struct transfer *transfer = *link;
        /* After Ctrl-C this ends them all in one pass, not each as its waiter gets to run. */
        if (context_ended(transfer->waiter)) {
            finish(link, CURLE_ABORTED_BY_CALLBACK);
        } else if (!transfer->started &&
                   curl_multi_add_handle(multi, transfer->handle) != CURLM_OK) {
            finish(link, CURLE_FAILED_INIT);
        } else {
            transfer->started = true;
            link = &transfer->next;
        }
    }
}

static void finish_completed(void)
{
    int left = 0;
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &left));) {
        struct transfer **link = &transfers;
        while (*link && (*link)->handle != message->easy_handle)
            link = &(*link)->next;
        if (*link)
            finish(link, message->data.result);
    }
}

static void drive(void *unused)
{
    (void)unused;
    for (;;) {
        int running = 0;
        curl_multi_perform(multi, &running);
        pthread_mutex_lock(&lock);
        finish_completed();
        start_and_abandon();
        pthread_mutex_unlock(&lock);
        curl_multi_poll(multi, NULL, 0, INT_MAX, NULL);
    }
}

static void start_driver(void)
{
    multi = curl_multi_init();
    if (!multi)
        memory_exhausted("resources for libcurl");
    curl_multi_setopt(multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, MOST_CONNECTIONS);
    worker_run(drive, NULL);
}

CURLcode transfer_perform(struct context *context, CURL *handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_driver);

    struct transfer *transfer = memory_alloc(sizeof *transfer);
    pthread_mutex_lock(&lock);
    *transfer = (struct transfer){.next = transfers, .handle = handle, .waiter = context};
    transfers = transfer;
    curl_multi_wakeup(multi);
    for (bool alive = true; alive && !transfer->over;) {
        pthread_mutex_unlock(&lock);
        alive = context_wait(context, NO_DEADLINE);
        pthread_mutex_lock(&lock);
    }
    if (!transfer->over) {
        transfer->abandoned = true;
        curl_multi_wakeup(multi);
        while (!transfer->over)
            pthread_cond_wait(&some_abandoned_over, &lock);
    }
    pthread_mutex_unlock(&lock);
    CURLcode result = transfer->result;
    memory_free(transfer);
    return result;
}
