/* The provider's methods. Each takes its own request message and returns its reply, to which the
 * service adds the operation's diagnostics. */
#pragma once

#include "protocol/transport.h"
#include "protocol/wire.h"
#include "resources/registry.h"

struct call {
    struct operation operation;
    struct rpc *rpc;
};

typedef void *call_handler(struct call *call, const void *request);

call_handler call_get_schema;

call_handler call_validate_resource, call_upgrade_state, call_read_resource, call_plan_resource,
    call_apply_resource, call_import_resource, call_move_resource;

call_handler call_validate_action, call_invoke_action;

/* Reads the operation's configuration and validates it. False after an error. */
bool call_read_config(struct operation *operation, const struct schema *schema,
                      const Tfplugin6__DynamicValue *config);
/* The same for work that is about to be done, which no unknown value can describe. */
bool call_read_known_config(struct operation *operation, const struct schema *schema,
                            const Tfplugin6__DynamicValue *config);
