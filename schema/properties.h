/* The `properties` block of propagation_wait. */
#pragma once

#include "schema/schema.h"

extern const struct block properties_block;
