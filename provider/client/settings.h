/* The provider's arguments, each falling back to its environment variables as in azurerm. */
#pragma once

#include "client/client.h"

/* The argument `name`, else the first of its variables that is not empty, else NULL. Trimmed. */
const char *setting_text(struct arena *arena, const struct client *client, const char *name);

/* The same, untrimmed: a password may start or end with a space. */
const char *setting_verbatim(struct arena *arena, const struct client *client, const char *name);

/* Leaves `flag` alone if nothing sets it. False if its variable is neither true nor false. */
MUST_USE bool setting_flag(struct arena *arena, const struct client *client, const char *name,
                           bool *flag);

/* The variables behind an argument, in the order that they are tried, ended by NULL. */
const char *const *setting_variables(const char *name);

/* A variable that no argument stands for. Trimmed; NULL if it is empty. */
const char *setting_from_environment(struct arena *arena, const char *variable);
