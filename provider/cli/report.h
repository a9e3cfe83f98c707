/* How a wait ended, for people and for programs. */
#pragma once

#include "client/wait.h"

/* On standard error. */
void report_diagnostics(const struct diags *diags);

/* On standard output. `count` is the number of checks. */
void report_ready(const struct wait_result *result, size_t count);
void report_json(const struct wait_result *result, size_t count, const struct diags *diags);
