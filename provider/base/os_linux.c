#include "base/os.h"

#include <openssl/x509.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

void os_await_parent_exit(void)
{
    /* With no events asked for, poll returns only when the pipe's other end closes. */
    struct pollfd output = {.fd = STDOUT_FILENO};
    while (poll(&output, 1, -1) <= 0)
        continue;
}

void os_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

void os_cond_wait_ms(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t duration_ms)
{
    int64_t until_ms = os_monotonic_ms() + duration_ms;
    struct timespec until = {.tv_sec = until_ms / 1000, .tv_nsec = until_ms % 1000 * 1000000};
    pthread_cond_timedwait(cond, mutex, &until);
}

void os_load_system_roots(X509_STORE *store)
{
    /* A static binary cannot know at build time where its host keeps them. */
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Alpine, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat, Azure Linux */
        "/etc/ssl/ca-bundle.pem",             /* SUSE */
        "/etc/ssl/cert.pem",                  /* others */
    };
    for (size_t i = 0; i < ARRAY_LENGTH(bundles); i++)
        if (X509_STORE_load_file(store, bundles[i]))
            return;
    X509_STORE_load_path(store, "/etc/ssl/certs");
}
