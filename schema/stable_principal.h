#pragma once

#include "schema/schema.h"

extern const struct schema stable_principal_schema;
