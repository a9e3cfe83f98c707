#include "resources/registry.h"

const struct resource_type *const resource_types[] = {&wait_resource, &stable_principal_resource,
                                                      &pin_resource, NULL};
const struct action_type *const action_types[] = {&wait_action, NULL};
