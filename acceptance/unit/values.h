/* Random values that fit a schema's types. They need not be valid. */
#pragma once

#include "schema/schema.h"

enum unknowns { NO_UNKNOWNS, SOME_UNKNOWNS };

/* Has every attribute. */
struct value *draw_object(struct arena *arena, const struct block *block, enum unknowns unknowns);
const struct value *draw_attribute(struct arena *arena, const struct attribute *attribute,
                                   enum unknowns unknowns);

/* As value_equal, but an unknown value is the same as another. */
bool values_same(const struct value *left, const struct value *right);
