/* The provider's arguments, each falling back to its environment variables as in azurerm. */
#pragma once

#include "client/client.h"

/* The argument `name`, else the first of its variables that is not empty, else NULL. Trimmed. */
const char *setting_text(struct arena *arena, const struct client *client, const char *name);
