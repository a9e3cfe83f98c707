/* From the arguments of propagation_wait, as a resource, an action or a command, to a wait. */
#pragma once

#include "client/wait.h"

/* `config` must be known and have passed schema_validate. Arguments that are left out are null. */
struct wait_spec wait_config_read(const struct value *config, struct diags *diags);
