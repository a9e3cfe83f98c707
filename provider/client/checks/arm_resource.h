/* Any resource in Resource Manager, and the base of the kinds that know more about theirs. */
#pragma once

#include "client/checks/kind.h"

struct arm_resource {
    struct id_check base;
    struct arm_id id;
};

/* Waits until the resource can be read and has finished provisioning. */
struct arm_resource arm_resource_at(const struct arm_id *id);

struct azure_reply arm_resource_read(struct probe *probe, const struct id_check *check);
