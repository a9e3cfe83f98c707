/* The caller's effective permissions, as Resource Manager lists them. */
#pragma once

#include "client/checks/kind.h"

check_reader permission_check_read;

/* Reads as "yes" once the caller is allowed all that `blocks` allow (see actions.h). */
struct id_check *permission_new(struct arena *arena, const struct arm_id *scope,
                                const cJSON *blocks);
