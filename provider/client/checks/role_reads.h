/* Chooses the read that will show when a role assigned to the caller is enforced. */
#pragma once

#include "client/checks/access.h"

struct role_grant {
    struct arm_id scope;
    const char *assignment; /* its GUID */
    const char *caller;     /* an object ID */
    const cJSON *blocks;    /* the role's permissions */
};

/* After a "yes", `access` has its read, what that lifts and its proof. `warning` is set if the role
 * allows a data-plane read that has nowhere to go. */
MUST_USE struct finding role_read_choose(struct probe *probe, const struct role_grant *grant,
                                         struct access *access, const char **warning);
