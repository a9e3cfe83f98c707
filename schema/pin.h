#pragma once

#include "schema/schema.h"

extern const struct schema pin_schema;
