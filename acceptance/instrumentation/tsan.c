/* gRPC is not instrumented, so ThreadSanitizer cannot see that starting a batch comes before its
 * completion. `make test-tsan` links these around the two calls to tell it. */
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>

__typeof__(grpc_call_start_batch) real_start __asm__("__real_grpc_call_start_batch");
__typeof__(grpc_call_start_batch) wrapped_start __asm__("__wrap_grpc_call_start_batch");
__typeof__(grpc_completion_queue_next) real_next __asm__("__real_grpc_completion_queue_next");
__typeof__(grpc_completion_queue_next) wrapped_next __asm__("__wrap_grpc_completion_queue_next");

grpc_call_error wrapped_start(grpc_call *call, const grpc_op *operations, size_t count, void *tag,
                              void *reserved)
{
    __tsan_release(tag);
    return real_start(call, operations, count, tag, reserved);
}

grpc_event wrapped_next(grpc_completion_queue *queue, gpr_timespec deadline, void *reserved)
{
    grpc_event event = real_next(queue, deadline, reserved);
    if (event.type == GRPC_OP_COMPLETE)
        __tsan_acquire(event.tag);
    return event;
}
