/* Runs other checks under the identity of a sign_in block. */
#pragma once

#include "client/auth/exchange.h"
#include "client/check.h"
#include "client/cloud.h"

/* A check for `observation.then` that holds when all of `checks` do. None may have a `then`.
 * It lives in the probe's arena, and borrows `checks`, of which there must be at least one. */
const struct check *as_principal(struct probe *probe, const struct cloud *cloud,
                                 struct credential credential, const struct check *const *checks,
                                 size_t count);
