/* Key Vault's data plane. */
#pragma once

#include "client/checks/kind.h"

/* Tests the right to get secrets, by asking for one that does not exist. Azure does not document
 * that access is checked first, so a "yes" proves something only after a refusal. NULL if `url` is
 * not a vault's. */
struct id_check *vault_secret_access_new(struct arena *arena, const char *url);
