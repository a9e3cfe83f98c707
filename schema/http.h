/* The `http` block of propagation_wait. */
#pragma once

#include "schema/schema.h"

extern const struct block http_block;
