/* A check only observes. The stopping rule judges, and the wait loop waits. */
#pragma once

#include "base/diag.h"
#include "client/margin.h"
#include "client/probe.h"

/* One sample. All but `finding` is read only after a "yes". */
struct observation {
    struct finding finding;

    /* What was seen, where replicas could each say yes to something else, such as the old and the
     * new principal of a recreated identity. A change of subject counts as a miss. */
    const char *subject;

    /* A further check that must hold too. It starts at the first "yes" and runs beside this one,
     * under the same name; a change of subject replaces it. It must live wholly in the probe's
     * arena or in this check, and may lead to another. */
    const struct check *then;

    enum margin margin;
    /* The margin is owed only if this check never missed: a read that has always worked does not
     * show that the new grant has arrived. */
    bool margin_unless_missed;
    /* No margin is owed if a check in the same wait signs in as this client ID and passes. */
    const char *margin_unless_signed_in;
    /* What a margin counts from (azure_birth_ms); 0 for the start of the wait. */
    int64_t birth_ms;

    const char *warning;        /* shown once, if the last sample had it */
    const struct value *detail; /* the last sample's is handed to the wait's caller */
};

/* A kind of check embeds this as its first member. It is read-only once made, because several
 * threads observe it at once. */
struct check {
    struct observation (*observe)(struct probe *probe, const struct check *check);
    const char *name;      /* for evidence, logs and errors: no secret, query or JSON value */
    const struct path *at; /* filled in by whoever reads the configuration */
    enum budget_kind pace; /* the tightest budget that a sample draws on */
    /* One "yes" is enough, because the check only works out what `then` should be. */
    bool once;
    /* A sample that hangs may end as a miss, so the check passes only once none is in flight. */
    bool awaits_stragglers;
    const char *signs_in_as; /* a client ID */
};

/* Makes the check that one block asks for, and reports what is wrong with the block, which is at
 * `at`. It does no I/O. Validation calls it too, with unknown values to let through, and drops the
 * result; so the result matters only for a known block without errors. It may borrow `block`. */
typedef struct check *check_reader(struct arena *arena, const struct value *block,
                                   const struct path *at, struct diags *diags);
