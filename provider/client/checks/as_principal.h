/* Runs other checks under the identity of a sign_in block. The checks are borrowed, and none may
 * have a `then`. */
#pragma once

#include "client/auth/exchange.h"
#include "client/check.h"
#include "client/cloud.h"

/* A client that signs in with `credential` and has no token yet. It lives in the probe's arena. */
struct client *as_principal_client(struct probe *probe, const struct cloud *cloud,
                                   struct credential credential);

/* One sample of `check`. */
struct observation as_principal_observe(struct probe *probe, struct client *client,
                                        const struct check *check);

/* A check for `observation.then` that holds when all of `checks` do. NULL if there are none. */
const struct check *as_principal_chain(struct arena *arena, struct client *client,
                                       const struct check *const *checks, size_t count);
