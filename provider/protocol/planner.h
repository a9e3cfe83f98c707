/* The one planner, driven by a resource's schema and then adjusted by its hook. */
#pragma once

#include "resources/resource.h"

/* For a create or an update: `operation` holds the configuration and any prior state. */
struct plan planner_plan(const struct resource_type *type, struct operation *operation);
