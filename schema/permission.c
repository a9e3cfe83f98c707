#include "schema/permission.h"

#include "client/checks/permission.h"

static const struct attribute attributes[] = {
    {"scope", TYPE_STRING, ATTR_REQUIRED,
     .doc = "The ID of the resource, resource group, subscription or management group at which the "
            "provider's own identity needs the permissions."},
    {"actions", TYPE_STRING_SET, ATTR_OPTIONAL,
     .doc =
         "Control-plane actions, such as `Microsoft.Network/virtualNetworks/subnets/join/action`. "
         "One with a wildcard holds when a single role allows all that it stands for."},
    {"data_actions", TYPE_STRING_SET, ATTR_OPTIONAL,
     .doc = "Data actions. Resource Manager may list one before its data plane enforces it, so "
            "these are indirect evidence and add a margin."},
    {0},
};

const struct block permission_block = {attributes, .read_check = permission_check_read};
