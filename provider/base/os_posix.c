/* What Linux and macOS share. */
#include "base/os.h"

#include "base/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

static const char *crash_text;
static char socket_path[sizeof((struct sockaddr_un){0}).sun_path];
static char socket_directory[sizeof socket_path];

static void report_crash(int signal_number)
{
    ssize_t written = write(STDERR_FILENO, crash_text, strlen(crash_text));
    (void)written;
    os_socket_path_remove();
    (void)raise(signal_number);
}

void os_init(const char *crash_message)
{
    (void)signal(SIGPIPE, SIG_IGN);
    crash_text = crash_message;
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < ARRAY_LENGTH(fatal); i++) {
        struct sigaction action;
        sigaction(fatal[i], NULL, &action);
        if (action.sa_handler != SIG_DFL) /* a sanitizer's report says more than ours */
            continue;
        action = (struct sigaction){.sa_handler = report_crash, .sa_flags = (int)SA_RESETHAND};
        sigaction(fatal[i], &action, NULL);
    }
}

static sigset_t watched_signals;
static void (*signal_handler)(void);

static void await_signals(void *unused)
{
    (void)unused;
    for (int signal_number = 0; sigwait(&watched_signals, &signal_number) == 0;)
        signal_handler();
}

static void watch_signals(void (*handler)(void), bool interrupt_too)
{
    signal_handler = handler;
    sigemptyset(&watched_signals);
    sigaddset(&watched_signals, SIGTERM);
    if (interrupt_too)
        sigaddset(&watched_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &watched_signals, NULL);
    worker_run(await_signals, NULL);
}

void os_on_interrupt(void (*handler)(void))
{
    watch_signals(handler, true);
}

void os_on_terminate(void (*handler)(void))
{
    /* A closed terminal ends Terraform, and its end is noticed. */
    (void)signal(SIGHUP, SIG_IGN);
    (void)signal(SIGINT, SIG_IGN);
    watch_signals(handler, false);
}

bool os_stderr_is_terminal(void)
{
    return isatty(STDERR_FILENO);
}

int os_terminal_columns(void)
{
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

int64_t os_monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool create_socket_directory(const char *parent)
{
    /* The path goes unescaped into the handshake line and into gRPC's address, which is a URI. */
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    static const char name[] = "/socket";
    if (!parent || parent[0] != '/' || parent[strspn(parent, plain)] != '\0')
        return false;
    size_t room = sizeof socket_path - strlen(name);
    if ((size_t)snprintf(socket_directory, room, "%s/propagation-XXXXXX", parent) >= room ||
        !mkdtemp(socket_directory))
        return false;
    memcpy(stpcpy(socket_path, socket_directory), name, sizeof name);
    return true;
}

const char *os_socket_path_create(void)
{
    bool created = create_socket_directory(getenv("TMPDIR")) || create_socket_directory("/tmp");
    return created ? socket_path : "";
}

void os_socket_path_remove(void)
{
    if (socket_path[0]) {
        unlink(socket_path);
        rmdir(socket_directory);
    }
}

enum { STREAM_OUTPUT, STREAM_ERRORS, STREAM_COUNT };

/* Returns 0 if the program could not start. It leads a process group of its own, so that whatever
 * it starts can be killed with it. */
static pid_t spawn(const char *const *arguments, struct pollfd streams[STREAM_COUNT])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int child_ends[STREAM_COUNT];
    for (int i = 0; i < STREAM_COUNT; i++) {
        int ends[2];
        if (pipe(ends) != 0)
            memory_exhausted("file descriptors");
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        streams[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
        child_ends[i] = ends[1];
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO + i);
    }

    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    if (posix_spawnp(&child, arguments[0], &actions, &attributes, (char *const *)arguments,
                     environ) != 0)
        child = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        close(child_ends[i]);
    return child;
}

struct os_program_result os_run_program(struct context *context, struct arena *arena,
                                        const char *const *arguments, size_t output_limit)
{
    enum { CANCEL_CHECK_MS = 20 };
    struct pollfd streams[STREAM_COUNT];
    pid_t child = spawn(arguments, streams);
    const int descriptors[] = {streams[STREAM_OUTPUT].fd, streams[STREAM_ERRORS].fd};
    char *texts[] = {arena_alloc(arena, output_limit + 2), arena_alloc(arena, output_limit + 2)};
    size_t sizes[STREAM_COUNT] = {0};
    struct os_program_result result = {.ending = child ? PROGRAM_EXITED : PROGRAM_NOT_FOUND,
                                       .output = texts[STREAM_OUTPUT],
                                       .errors = texts[STREAM_ERRORS]};

    /* Its exit ends the reading, not the end of its output, which a child of its own may hold. */
    int status = 0;
    for (bool running = child != 0, more = running; running || more;) {
        running = running && waitpid(child, &status, WNOHANG) == 0;
        more = poll(streams, STREAM_COUNT, running ? CANCEL_CHECK_MS : 0) > 0;
        for (int i = 0; more && i < STREAM_COUNT; i++) {
            if (!streams[i].revents)
                continue;
            ssize_t count = read(streams[i].fd, texts[i] + sizes[i], output_limit + 1 - sizes[i]);
            if (count > 0)
                sizes[i] += (size_t)count;
            else if (count == 0 || errno != EINTR)
                streams[i].fd = -1;
        }
        if (context_ended(context) || sizes[0] > output_limit || sizes[1] > output_limit) {
            if (running && kill(-child, SIGKILL) == 0)
                waitpid(child, &status, 0);
            result.ending = PROGRAM_ABANDONED;
            break;
        }
    }
    for (int i = 0; i < STREAM_COUNT; i++)
        close(descriptors[i]);
    result.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return result;
}
