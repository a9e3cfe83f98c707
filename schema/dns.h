/* The `dns` block of propagation_wait. */
#pragma once

#include "schema/schema.h"

extern const struct block dns_block;
