#include "protocol/service.h"

#include "base/log.h"
#include "protocol/calls.h"

static struct rpc_router router;
static void (*exit_process)(void);
/* Terraform configures a process once, and starts another for each alias. */
static struct client *_Atomic client;

static void *call_validate_provider(struct call *call, const void *message)
{
    const Tfplugin6__ValidateProviderRequest *request = message;
    call_read_config(&call->operation, &provider_schema, request->config);
    return WIRE_NEW(call->operation.arena, ValidateProviderResponse, validate_provider_response);
}

static void *call_configure(struct call *call, const void *message)
{
    const Tfplugin6__ConfigureRequest *request = message;
    if (call_read_config(&call->operation, &provider_schema, request->config))
        client = client_new(call->operation.config);
    return WIRE_NEW(call->operation.arena, Verdict, verdict);
}

static void *call_stop(struct call *call, const void *request)
{
    (void)request;
    log_info("Stopping every wait, as Terraform asks");
    context_cancel(router.context);
    return WIRE_NEW(call->operation.arena, Empty, empty);
}

/* If the process outlived this call, Terraform would wait two seconds before killing it. */
static void *call_shut_down(struct call *call, const void *request)
{
    (void)call;
    (void)request;
    exit_process();
    return NULL;
}

#define PROVIDER "/tfplugin6.Provider/"
#define MESSAGE(name) (&tfplugin6__##name##__descriptor)

static const struct method {
    const char *path;
    const ProtobufCMessageDescriptor *request;
    call_handler *handle;
} methods[] = {
    {PROVIDER "GetProviderSchema", MESSAGE(empty), call_get_schema},
    {PROVIDER "ValidateProviderConfig", MESSAGE(validate_provider_request), call_validate_provider},
    {PROVIDER "ConfigureProvider", MESSAGE(configure_request), call_configure},
    {PROVIDER "ValidateResourceConfig", MESSAGE(validate_resource_request), call_validate_resource},
    {PROVIDER "UpgradeResourceState", MESSAGE(upgrade_request), call_upgrade_state},
    {PROVIDER "ReadResource", MESSAGE(read_request), call_read_resource},
    {PROVIDER "PlanResourceChange", MESSAGE(plan_request), call_plan_resource},
    {PROVIDER "ApplyResourceChange", MESSAGE(apply_request), call_apply_resource},
    {PROVIDER "ImportResourceState", MESSAGE(import_request), call_import_resource},
    {PROVIDER "MoveResourceState", MESSAGE(move_request), call_move_resource},
    {PROVIDER "ValidateActionConfig", MESSAGE(action_request), call_validate_action},
    {PROVIDER "PlanAction", MESSAGE(action_request), call_validate_action},
    {PROVIDER "InvokeAction", MESSAGE(action_request), call_invoke_action},
    {PROVIDER "StopProvider", MESSAGE(empty), call_stop},
    {"/plugin.GRPCController/Shutdown", MESSAGE(empty), call_shut_down},
};

static const void *find_method(const char *path)
{
    for (size_t i = 0; i < ARRAY_LENGTH(methods); i++)
        if (text_equal(methods[i].path, path))
            return &methods[i];
    return NULL;
}

static void handle(struct rpc *rpc, const struct rpc_request *request)
{
    const struct method *method = request->method;
    SCOPED_ARENA(arena);
    const void *message = wire_unpack(&arena, method->request, request->bytes, request->size);
    if (!message) {
        rpc_reject(rpc, "the request is malformed");
        return;
    }
    struct diags diags = {.arena = &arena};
    struct call call = {.rpc = rpc,
                        .operation = {.arena = &arena,
                                      .context = request->context,
                                      .client = client,
                                      .diags = &diags,
                                      .config = &value_null,
                                      .prior = &value_null,
                                      .planned = &value_null}};
    void *response = method->handle(&call, message);
    wire_set_diagnostics(response, &diags);
    ProtobufCBinaryData bytes = wire_pack(&arena, response);
    rpc_finish(rpc, bytes.data, bytes.len);
}

const struct rpc_router *service_start(void (*shut_down)(void))
{
    static struct client *unconfigured;
    client = unconfigured = client_new(&value_unknown);
    exit_process = shut_down;
    router = (struct rpc_router){find_method, handle, context_new(NULL, NO_DEADLINE)};
    return &router;
}
