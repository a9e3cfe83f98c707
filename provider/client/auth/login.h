/* The provider's own login: the first method that is fully configured, in azurerm's order. One that
 * fails is never followed by another, which would be another identity. */
#pragma once

#include "client/auth/grant.h"
#include "client/probe.h"

/* Always asks for a new token, and reads its files again. `proven` says that it has worked. */
MUST_USE struct finding login_fetch(struct probe *probe, const char *resource, bool proven,
                                    struct grant *grant);
