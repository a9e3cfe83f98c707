/* Whether a grant to the caller is enforced, judged by a read that the grant allows. */
#pragma once

#include "client/checks/data_plane.h"

struct access {
    const struct id_check *read;
    /* The refusal that the grant will lift; none for a list of permissions. */
    enum obstacle lifts;
    enum {
        PROOF_AT_ONCE,       /* nothing else allows the read */
        PROOF_AFTER_REFUSAL, /* something else may, so it counts only if it failed at first */
        PROOF_NEVER,         /* it is not what the consumer will do */
    } proof;
    enum margin margin; /* owed without proof */
    int64_t birth_ms;
};

/* Where the read cannot work, as behind a firewall, the check passes as indirect evidence with a
 * warning. It borrows `access->read`. */
const struct check *access_check_new(struct arena *arena, const char *name,
                                     const struct access *access);

/* The warning for a grant to the caller that cannot be tried. `cause` is a clause. */
const char *access_warning(struct arena *arena, const char *cause);
