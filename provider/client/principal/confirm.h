/* Repeated lookups for plans and refreshes, where one reply proves too little and a whole wait
 * would take too long. */
#pragma once

#include "client/principal/lookup.h"

/* Reads until the replicas agree on a principal ("yes") or on its absence (`missing`). Anything
 * else is a failure, and so is disagreement that outlasts `timeout_ms`. With `doubted`, they must
 * agree for much longer. */
struct sighting principal_settle(struct probe *probe, const struct principal_key *key, bool doubted,
                                 int64_t timeout_ms);

/* Gives `pinned` back unless a change is confirmed: a new name, another principal, or none
 * (`missing`). Anything else is a failure. An unchanged principal costs one request. */
struct sighting principal_refresh(struct probe *probe, const struct principal_key *key,
                                  const struct principal *pinned);
