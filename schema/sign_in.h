#pragma once

#include "schema/schema.h"

extern const struct block sign_in_block;
