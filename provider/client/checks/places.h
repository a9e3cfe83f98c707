/* An ID whose form does not say where its object is. The places are searched until one has it;
 * from then on, only that one is asked. */
#pragma once

#include "client/checks/kind.h"

struct place {
    const struct id_check *check;
    /* Asked only when the first place refuses the caller. Together, such places replace it. */
    bool stands_in;
};

struct search {
    struct id_check base;
    const struct place *places;
    size_t count;
    const char *what, *advice; /* when no place has it; NULL keeps the first place's words */
};

/* Copies `places`. The search has the name of the first. */
void search_init(struct arena *arena, struct search *search, const struct place *places,
                 size_t count);

struct observation search_observe(struct probe *probe, const struct check *check);
