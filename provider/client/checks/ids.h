/* The check that an ID's form asks for. */
#pragma once

#include "client/check.h"

enum id_goal {
    ID_PRESENT,
    ID_ABSENT,
    /* The object's record can be read. Such a check has no `then`, no `once` and no margin, so
     * its `observe` can be called directly, with a probe of any client. */
    ID_READABLE,
};

/* Does no I/O. NULL, with whole sentences in `problem`, if `id` has no form that is accepted. */
struct check *check_from_id(struct arena *arena, const char *id, enum id_goal goal,
                            const char **problem);
