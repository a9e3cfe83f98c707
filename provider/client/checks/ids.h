/* The check that an ID's form asks for. */
#pragma once

#include "client/check.h"

enum id_goal { ID_PRESENT, ID_ABSENT };

/* Does no I/O. NULL, with whole sentences in `problem`, if `id` has no form that is accepted. */
struct check *check_from_id(struct arena *arena, const char *id, enum id_goal goal,
                            const char **problem);
