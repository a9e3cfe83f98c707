/* From the command line of `wait` to the arguments of the propagation_wait action. */
#pragma once

#include "base/diag.h"
#include "base/value.h"

#define SECRET_VARIABLE "PROPAGATION_CLIENT_SECRET"

struct arguments {
    const struct value *config; /* not yet validated */
    bool json;
    bool help;
};

/* `words` follow "wait". The result lives in the arena of `diags`. */
struct arguments arguments_parse(struct text_list words, struct diags *diags);

/* The option that sets the attribute at `at`, or NULL. */
const char *arguments_option_at(const struct path *at);
