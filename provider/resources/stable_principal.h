/* What the two halves of stable_principal share: its plan, and the calls that store its state. */
#pragma once

#include "client/principal/confirm.h"
#include "resources/resource.h"

void stable_principal_plan(struct operation *operation, struct plan *plan);

/* The key of a configuration in which it is known, or of a state. False after an error. */
MUST_USE bool stable_principal_key(struct operation *operation, const struct value *values,
                                   struct principal_key *key);

int64_t stable_principal_timeout_ms(const struct value *config);

/* Fills the attributes of `values` that are unknown. */
void stable_principal_fill(struct arena *arena, struct value *values,
                           const struct principal *principal);

struct probe stable_principal_probe(const struct operation *operation);

/* Adds an error and returns true, unless `finding` is a principal or its absence. */
MUST_USE bool stable_principal_failed(struct operation *operation, const struct principal_key *key,
                                      struct finding finding);
