/* All that differs between operating systems. */
#pragma once

#include "base/context.h"
#include "base/text.h"

#include <openssl/types.h>
#include <pthread.h>

/* Call first, before any thread starts. From then on a broken pipe is an error, not a signal, and
 * a crash prints `crash_message`, a static string, on standard error. */
void os_init(const char *crash_message);

/* Call one of these two before any thread starts. The handler runs on an ordinary thread, for
 * Ctrl-C and for a request to terminate. */
void os_on_interrupt(void (*handler)(void));
/* The same for a request to terminate alone. Ctrl-C is ignored. */
void os_on_terminate(void (*handler)(void));

/* Blocks until the program that reads our standard output is gone. */
void os_await_parent_exit(void);

bool os_stderr_is_terminal(void);
/* The width of that terminal. */
int os_terminal_columns(void);

int64_t os_monotonic_ms(void);
/* A condition variable whose timed waits no change of the wall clock disturbs. */
void os_cond_init(pthread_cond_t *cond);
void os_cond_wait_ms(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t duration_ms);

/* Prepares a private place to listen on. Returns the path for a Unix socket, or "" where a loopback
 * TCP port must serve. */
const char *os_socket_path_create(void);
void os_socket_path_remove(void);

/* Adds the certificate authorities that the system trusts. */
void os_load_system_roots(X509_STORE *store);

struct os_program_result {
    enum { PROGRAM_EXITED, PROGRAM_NOT_FOUND, PROGRAM_ABANDONED } ending;
    int exit_code;
    const char *output, *errors;
};

/* Runs a program from the PATH, with no shell and no input. `arguments` ends in NULL. The program
 * and its children are killed if the context ends or either stream passes `output_limit` bytes. */
struct os_program_result os_run_program(struct context *context, struct arena *arena,
                                        const char *const *arguments, size_t output_limit);
