/* Every resource and action. Each is defined in the file of its name. */
#pragma once

#include "resources/resource.h"

extern const struct resource_type wait_resource, stable_principal_resource, pin_resource;
extern const struct action_type wait_action;

/* Each ends in NULL. */
extern const struct resource_type *const resource_types[];
extern const struct action_type *const action_types[];
