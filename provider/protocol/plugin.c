#include "protocol/plugin.h"

#include "base/log.h"
#include "base/os.h"
#include "base/worker.h"
#include "protocol/service.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAGIC_COOKIE "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"

bool plugin_was_launched(void)
{
    return text_equal(getenv("TF_PLUGIN_MAGIC_COOKIE"), MAGIC_COOKIE);
}

/* Nothing needs flushing, and an orderly teardown would slow each of Terraform's many starts. */
static void shut_down(void)
{
    os_socket_path_remove();
    _exit(EXIT_SUCCESS);
}

static void shut_down_with_parent(void *unused)
{
    (void)unused;
    os_await_parent_exit();
    shut_down();
}

/* Terraform shows a first line that is no handshake to its user. */
static bool refuse(const char *reason)
{
    (void)printf("terraform-provider-propagation %s\n", reason);
    os_socket_path_remove();
    return false;
}

static bool is_protocol_offered(struct arena *arena)
{
    struct text_list versions = text_split(arena, getenv("PLUGIN_PROTOCOL_VERSIONS"), ',');
    for (size_t i = 0; i < versions.count; i++)
        if (text_equal(versions.items[i], "6"))
            return true;
    return versions.count == 0;
}

static bool shake_hands(void)
{
    SCOPED_ARENA(arena);
    if (!is_protocol_offered(&arena))
        return refuse("needs plugin protocol 6: Terraform 1.0 or later, or OpenTofu.");

    /* There is no client certificate only under TF_DISABLE_PLUGIN_TLS. */
    const char *client_pem = getenv("PLUGIN_CLIENT_CERT");
    struct certificate certificate = {.handshake_text = ""};
    if (text_is_empty(client_pem))
        client_pem = NULL;
    else if (!certificate_create(&arena, &certificate))
        return refuse("could not make its TLS certificate.");

    const char *path = os_socket_path_create();
    int port = transport_listen(*path ? text_format(&arena, "unix:%s", path) : "127.0.0.1:0",
                                &certificate, client_pem);
    if (!port)
        return refuse("could not listen for Terraform.");
    (void)printf("1|6|%s|grpc|%s\n",
                 *path ? text_format(&arena, "unix|%s", path)
                       : text_format(&arena, "tcp|127.0.0.1:%d", port),
                 certificate.handshake_text);
    (void)fflush(stdout);
    return true;
}

int plugin_main(void)
{
    log_init();
    /* Ctrl-C reaches the whole process group. Terraform answers it by calling StopProvider. */
    os_on_terminate(shut_down);
    if (!shake_hands())
        return EXIT_FAILURE;
    worker_run(shut_down_with_parent, NULL);
    transport_serve(service_start(shut_down));
}
