/* The `permission` block of propagation_wait. */
#pragma once

#include "schema/schema.h"

extern const struct block permission_block;
