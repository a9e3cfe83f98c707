/* Finding a principal on whichever replica answers. */
#pragma once

#include "client/check.h"
#include "client/principal/key.h"

/* What does not apply, or may not be read, is NULL. GUIDs are in lower case. */
struct principal {
    const char *id, *client_id, *tenant_id, *display_name;
    const struct principal_type *type;
    const char *login_tenant_id;
};

/* "Yes" has a principal. "Not yet" is absence only if the finding says `missing`. */
struct sighting {
    struct finding finding;
    /* Its ID is also set, beside `missing`, if ARM or the token names one that Graph lacks. */
    struct principal principal;
    bool in_directory; /* Graph was readable and had it */
    int64_t birth_ms;
};

/* A principal that ARM names is looked up in Graph too, if the caller may read it. That gives its
 * name, and exposes a stale ARM replica that still names a deleted one. */
struct sighting principal_find(struct probe *probe, const struct principal_key *key);

/* What the key leads to now, normally in one request. A rival under that key does not displace
 * `pinned`, and a login to another tenant is "never". */
struct sighting principal_recheck(struct probe *probe, const struct principal_key *key,
                                  const struct principal *pinned);

/* Holds once the principal has replicated. Its detail is principal_to_value's. Borrows `key`. */
struct check *principal_check(struct arena *arena, const struct principal_key *key);

/* To and from the attributes of stable_principal. Both borrow the texts. */
struct value *principal_to_value(struct arena *arena, const struct principal *principal);
struct principal principal_from_value(const struct value *attributes);
