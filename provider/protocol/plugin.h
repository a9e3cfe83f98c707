/* The process as Terraform's plugin: the handshake, and the ways in which it ends. */
#pragma once

#include <stdbool.h>

bool plugin_was_launched(void);

/* Returns an exit code only if it cannot start. */
int plugin_main(void);
