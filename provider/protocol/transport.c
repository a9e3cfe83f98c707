#include "protocol/transport.h"

#include "base/limits.h"
#include "base/text.h"
#include "base/worker.h"

#include <grpc/byte_buffer.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#if __has_include(<grpc/credentials.h>) /* split off in newer releases */
#include <grpc/credentials.h>
#endif
#include <openssl/crypto.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* What the completion queue hands back when a batch is done. */
struct tag {
    struct rpc *rpc;
    void (*done)(struct rpc *rpc, bool succeeded);
};

struct rpc {
    atomic_int references; /* one for each batch in progress, and one for the handler */
    grpc_call *call;
    grpc_call_details details;
    grpc_metadata_array metadata;
    grpc_byte_buffer *received;
    struct rpc_request request;
    struct arena arena;
    int hung_up;
    bool headers_sent;
    struct context *sending; /* cancelled when a stream's message has left */
    struct tag accepted, read, closed, sent, finished;
};

static grpc_server *server;
static grpc_completion_queue *queue;
static const struct rpc_router *routes;

int transport_listen(const char *address, const struct certificate *certificate,
                     const char *client_pem)
{
    grpc_init();
    grpc_arg settings[] = {
        /* A plan request repeats each value, so the default of 4 MiB is soon too little. */
        {GRPC_ARG_INTEGER,
         (char *)GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH,
         {.integer = LIMIT_MESSAGE_BYTES}},
        {GRPC_ARG_INTEGER, (char *)GRPC_ARG_ALLOW_REUSEPORT, {.integer = 0}},
        {GRPC_ARG_INTEGER, (char *)GRPC_ARG_ENABLE_CHANNELZ, {.integer = 0}},
    };
    server = grpc_server_create(&(grpc_channel_args){ARRAY_LENGTH(settings), settings}, NULL);
    queue = grpc_completion_queue_create_for_next(NULL);
    grpc_server_register_completion_queue(server, queue, NULL);

    grpc_server_credentials *credentials =
        client_pem
            ? grpc_ssl_server_credentials_create_ex(
                  client_pem,
                  &(grpc_ssl_pem_key_cert_pair){certificate->key_pem, certificate->certificate_pem},
                  1, GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY, NULL)
            : grpc_insecure_server_credentials_create();
    int port = grpc_server_add_http2_port(server, address, credentials);
    grpc_server_credentials_release(credentials);
    if (port)
        grpc_server_start(server);
    return port;
}

static void release(struct rpc *rpc)
{
    if (--rpc->references > 0)
        return;
    if (rpc->call)
        grpc_call_unref(rpc->call);
    grpc_call_details_destroy(&rpc->details);
    grpc_metadata_array_destroy(&rpc->metadata);
    context_free(rpc->request.context);
    arena_release(&rpc->arena);
    memory_free(rpc);
}

static void start_batch(struct rpc *rpc, const grpc_op *operations, size_t count, struct tag *tag,
                        void (*done)(struct rpc *, bool))
{
    *tag = (struct tag){rpc, done};
    rpc->references++;
    if (grpc_call_start_batch(rpc->call, operations, count, tag, NULL) != GRPC_CALL_OK)
        abort(); /* only a misuse of gRPC's interface gets here */
}

static void note_sent(struct rpc *rpc, bool succeeded)
{
    (void)succeeded;
    context_cancel(rpc->sending);
}

static void destroy_buffer(void *buffer)
{
    grpc_byte_buffer_destroy(buffer);
}

/* Sends any message, and closes the call if there is a `status`. */
static void reply(struct rpc *rpc, const uint8_t *bytes, size_t size,
                  const grpc_status_code *status, const char *reason)
{
    grpc_op operations[3];
    size_t count = 0;
    if (!rpc->headers_sent)
        operations[count++] = (grpc_op){.op = GRPC_OP_SEND_INITIAL_METADATA};
    rpc->headers_sent = true;

    if (bytes) {
        /* A reply can hold a secret, so its copy is freed by the allocator that wipes. */
        grpc_slice slice =
            grpc_slice_new(memcpy(memory_alloc(size), bytes, size), size, memory_free);
        grpc_byte_buffer *message = grpc_raw_byte_buffer_create(&slice, 1);
        grpc_slice_unref(slice);
        arena_defer(&rpc->arena, destroy_buffer, message);
        operations[count++] =
            (grpc_op){.op = GRPC_OP_SEND_MESSAGE, .data.send_message.send_message = message};
    }
    if (!status) {
        start_batch(rpc, operations, count, &rpc->sent, note_sent);
        return;
    }
    grpc_slice *details = ARENA_NEW(&rpc->arena, grpc_slice);
    *details = grpc_slice_from_static_string(reason);
    operations[count++] =
        (grpc_op){.op = GRPC_OP_SEND_STATUS_FROM_SERVER,
                  .data.send_status_from_server = {.status = *status, .status_details = details}};
    start_batch(rpc, operations, count, &rpc->finished, NULL);
}

void rpc_send(struct rpc *rpc, const uint8_t *bytes, size_t size)
{
    /* No parent: gRPC allows one message at a time, even after Ctrl-C. */
    SCOPED_CONTEXT(sending, NULL, NO_DEADLINE);
    rpc->sending = sending;
    reply(rpc, bytes, size, NULL, NULL);
    while (context_wait(sending, NO_DEADLINE))
        continue;
    arena_release(&rpc->arena); /* so that a long stream stays flat */
}

void rpc_finish(struct rpc *rpc, const uint8_t *bytes, size_t size)
{
    reply(rpc, bytes, size, &(grpc_status_code){GRPC_STATUS_OK}, "");
}

void rpc_reject(struct rpc *rpc, const char *reason)
{
    reply(rpc, NULL, 0, &(grpc_status_code){GRPC_STATUS_INVALID_ARGUMENT}, reason);
}

/* Leaves zeroes in gRPC's copy, which may hold secrets. */
static const uint8_t *take_bytes(struct arena *arena, grpc_byte_buffer *buffer, size_t *size)
{
    *size = grpc_byte_buffer_length(buffer);
    uint8_t *bytes = arena_alloc(arena, *size);
    grpc_byte_buffer_reader reader;
    grpc_byte_buffer_reader_init(&reader, buffer);
    grpc_slice *slice = NULL;
    for (uint8_t *end = bytes; grpc_byte_buffer_reader_peek(&reader, &slice);) {
        memcpy(end, GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice));
        OPENSSL_cleanse(GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice));
        end += GRPC_SLICE_LENGTH(*slice);
    }
    grpc_byte_buffer_reader_destroy(&reader);
    grpc_byte_buffer_destroy(buffer);
    return bytes;
}

static void run_handler(void *argument)
{
    struct rpc *rpc = argument;
    SCOPED_ARENA(arena);
    rpc->request.bytes = take_bytes(&arena, rpc->received, &rpc->request.size);
    routes->handle(rpc, &rpc->request);
    release(rpc);
}

static void note_read(struct rpc *rpc, bool succeeded)
{
    if (!succeeded || !rpc->received) {
        rpc_reject(rpc, "the call carried no request");
        return;
    }
    rpc->references++;
    worker_run(run_handler, rpc);
}

static void note_closed(struct rpc *rpc, bool succeeded)
{
    if (!succeeded || rpc->hung_up)
        context_cancel(rpc->request.context);
}

static void await_call(void);

static void note_accepted(struct rpc *rpc, bool succeeded)
{
    await_call();
    if (!succeeded)
        return;
    rpc->request.context = context_new(routes->context, NO_DEADLINE);
    rpc->request.method =
        routes->find(text_copy_bytes(&rpc->arena, GRPC_SLICE_START_PTR(rpc->details.method),
                                     GRPC_SLICE_LENGTH(rpc->details.method)));
    start_batch(rpc,
                &(grpc_op){.op = GRPC_OP_RECV_CLOSE_ON_SERVER,
                           .data.recv_close_on_server.cancelled = &rpc->hung_up},
                1, &rpc->closed, note_closed);
    /* Terraform's log and broker streams send no message, so they are refused on their headers. */
    if (!rpc->request.method)
        reply(rpc, NULL, 0, &(grpc_status_code){GRPC_STATUS_UNIMPLEMENTED}, "not served");
    else
        start_batch(rpc,
                    &(grpc_op){.op = GRPC_OP_RECV_MESSAGE,
                               .data.recv_message.recv_message = &rpc->received},
                    1, &rpc->read, note_read);
}

static void await_call(void)
{
    struct rpc *rpc = memory_alloc(sizeof *rpc);
    rpc->references = 1;
    rpc->accepted = (struct tag){rpc, note_accepted};
    grpc_call_details_init(&rpc->details);
    grpc_metadata_array_init(&rpc->metadata);
    if (grpc_server_request_call(server, &rpc->call, &rpc->details, &rpc->metadata, queue, queue,
                                 &rpc->accepted) != GRPC_CALL_OK)
        abort();
}

void transport_serve(const struct rpc_router *router)
{
    routes = router;
    await_call();
    for (;;) {
        grpc_event event =
            grpc_completion_queue_next(queue, gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL);
        const struct tag *tag = event.tag;
        if (event.type != GRPC_OP_COMPLETE)
            continue;
        struct rpc *rpc = tag->rpc;
        if (tag->done)
            tag->done(rpc, event.success);
        release(rpc);
    }
}
