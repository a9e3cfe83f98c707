/* Actions: Terraform 1.14 and later. Other clients ignore their schemas and never call these. */
#include "protocol/calls.h"

static const struct action_type *find_type(struct operation *operation, const char *name)
{
    for (const struct action_type *const *type = action_types; *type; type++)
        if (text_equal((*type)->schema->name, name))
            return *type;
    diag_error(operation->diags, NULL, "Unknown action type", "This provider has no \"%s\".", name);
    return NULL;
}

void *call_validate_action(struct call *call, const void *message)
{
    const Tfplugin6__ActionRequest *request = message;
    const struct action_type *type = find_type(&call->operation, request->action_type);
    if (type)
        call_read_config(&call->operation, type->schema, request->config);
    return WIRE_NEW(call->operation.arena, Verdict, verdict);
}

static void send_progress(void *rpc, const char *line)
{
    enum { LONGEST_LINE = 2000 };
    SCOPED_ARENA(scratch);
    Tfplugin6__ActionEvent *event = WIRE_NEW(&scratch, ActionEvent, action_event);
    event->type_case = TFPLUGIN6__ACTION_EVENT__TYPE_PROGRESS;
    event->progress = WIRE_NEW(&scratch, Progress, progress);
    event->progress->message = text_printable(&scratch, line, LONGEST_LINE);
    ProtobufCBinaryData bytes = wire_pack(&scratch, event);
    rpc_send(rpc, bytes.data, bytes.len);
}

void *call_invoke_action(struct call *call, const void *message)
{
    const Tfplugin6__ActionRequest *request = message;
    struct operation *operation = &call->operation;
    const struct action_type *type = find_type(operation, request->action_type);
    if (type && call_read_known_config(operation, type->schema, request->config))
        type->invoke(operation, send_progress, call->rpc);

    Tfplugin6__ActionEvent *event = WIRE_NEW(operation->arena, ActionEvent, action_event);
    event->type_case = TFPLUGIN6__ACTION_EVENT__TYPE_COMPLETED;
    event->completed = WIRE_NEW(operation->arena, Verdict, verdict);
    wire_set_diagnostics(event->completed, operation->diags);
    return event;
}
