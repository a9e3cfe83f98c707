/* Why a wait did not end well, in words. */
#pragma once

#include "client/sampler.h"
#include "client/wait.h"

/* Adds a diagnostic for the check that was refused or, after a timeout, for each that is pending.
 */
void wait_report_failure(const struct sampler *sampler, const struct wait_spec *spec,
                         enum sampling result, int64_t spent_ms, struct diags *diags);
