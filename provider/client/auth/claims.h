/* What a token says of itself. No signature is checked: the token came straight from its issuer,
 * and its claims grant nothing here. */
#pragma once

#include "client/auth/grant.h"
#include "client/auth/token.h"

/* NULL unless `token` is a JWT whose payload is an object. */
const cJSON *claims_parse(struct arena *arena, const char *token);

/* Borrows the grant's text. */
struct token claims_describe(struct arena *arena, const struct grant *grant);

bool claims_have_role(const cJSON *claims, const char *role);
