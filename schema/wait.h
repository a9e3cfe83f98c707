#pragma once

#include "schema/schema.h"

/* Whether each of the attribute's elements is a check. */
bool wait_attribute_is_check(const struct attribute *attribute);
