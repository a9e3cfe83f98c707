/* The methods that Terraform calls, and what the process holds between them. */
#pragma once

#include "protocol/transport.h"

/* Call once. `shut_down` is called when Terraform is done, and must not return. */
const struct rpc_router *service_start(void (*shut_down)(void));
