/* A role definition, found in both ways that an assignment may ask for it. */
#pragma once

#include "client/checks/kind.h"

struct id_check *role_definition_new(struct arena *arena, const struct arm_id *scope,
                                     const char *guid);

/* Reads the role that `assignment` names. Asking at `scope` needs no right above it. */
struct azure_reply role_definition_of(struct probe *probe, const struct arm_id *scope,
                                      const cJSON *assignment);

/* Lists one of Microsoft.Authorization's collections. `filter` is not yet encoded, or is NULL. */
struct azure_reply authorization_list(struct probe *probe, const struct arm_id *scope,
                                      const char *collection, const char *filter);
