/* Errors and warnings for the user, each on the attribute that it concerns. */
#pragma once

#include "base/text.h"

/* An attribute's name, or else an index into a list, below `parent`. NULL is the whole resource. */
struct path {
    const struct path *parent;
    const char *name;
    size_t index;
};

const struct path *path_name(struct arena *arena, const struct path *parent, const char *name);
const struct path *path_index(struct arena *arena, const struct path *parent, size_t index);

enum severity { SEVERITY_ERROR, SEVERITY_WARNING };

struct diag {
    enum severity severity;
    const struct path *at;
    const char *summary;
    const char *detail;
};

/* Start one as {.arena = ...}. Paths must live as long as that arena; text is copied. */
struct diags {
    struct arena *arena;
    struct diag *items;
    size_t count;
};

PRINTF_LIKE(5)
void diag_add(struct diags *diags, enum severity severity, const struct path *at,
              const char *summary, const char *detail_format, ...);
#define diag_error(diags, ...) diag_add(diags, SEVERITY_ERROR, __VA_ARGS__)
#define diag_warning(diags, ...) diag_add(diags, SEVERITY_WARNING, __VA_ARGS__)

/* An error "Invalid NAME" on the attribute `name` of the block at `at`. */
PRINTF_LIKE(4)
void diag_invalid(struct diags *diags, const struct path *at, const char *name,
                  const char *detail_format, ...);

bool diags_failed(const struct diags *diags);
