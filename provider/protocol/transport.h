/* A server of calls that carry bytes. Nothing else in the provider knows gRPC. */
#pragma once

#include "base/context.h"
#include "protocol/certificate.h"

struct rpc;

struct rpc_request {
    const void *method; /* what the router gave */
    const uint8_t *bytes;
    size_t size;
    struct context *context; /* cancelled if the caller hangs up */
};

struct rpc_router {
    /* What serves the method at `path`, or NULL. It must not block. */
    const void *(*find)(const char *path);
    /* Runs on a thread of its own, and must end with rpc_finish or rpc_reject. */
    void (*handle)(struct rpc *rpc, const struct rpc_request *request);
    struct context *context; /* the parent of every call's */
};

/* Listens at a gRPC address. With a `client_pem`, serves only the holder of that certificate, over
 * TLS. Returns the port, any positive number for a Unix socket, or 0 on failure. */
MUST_USE int transport_listen(const char *address, const struct certificate *certificate,
                              const char *client_pem);

_Noreturn void transport_serve(const struct rpc_router *router);

/* One message of a stream. Blocks until it has left. */
void rpc_send(struct rpc *rpc, const uint8_t *bytes, size_t size);
/* The last message. After these two, the request's bytes are gone. */
void rpc_finish(struct rpc *rpc, const uint8_t *bytes, size_t size);
void rpc_reject(struct rpc *rpc, const char *reason);
