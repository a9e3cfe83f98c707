/* Which api-version to read a resource type with. What is learned is kept for the process. */
#pragma once

#include "client/arm_id.h"
#include "client/azure.h"

/* NULL unless the type is a common one, which can be read with no right on the subscription. */
const char *arm_version_built_in(const char *type);

MUST_USE struct finding arm_version_get(struct probe *probe, const struct arm_id *id,
                                        const char **version);

/* A region or a cloud may lack a version, and its refusal then lists those that it has. Returns
 * the best of them and keeps it for the type, or NULL if `refusal` is anything else. */
const char *arm_version_correct(struct probe *probe, const struct arm_id *id,
                                const struct azure_reply *refusal);
