/* What the binary does when a person or a script starts it, rather than Terraform. */
#pragma once

/* Returns the exit code. Call it after os_init and before any thread starts. */
int cli_main(int argc, char **argv);
