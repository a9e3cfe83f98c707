/* Reads any Resource Manager resource. */
#pragma once

#include "client/arm_id.h"
#include "client/azure.h"

/* As azure_get, and stricter: a "yes" is the very resource that was asked for, and `missing` is
 * never set for a mistyped type or a subscription that the caller cannot see. A common type costs
 * one request; for any other, the process also reads its namespace's API versions once. */
struct azure_reply arm_read(struct probe *probe, const struct arm_id *id);

/* The tightest budget that arm_read draws on. */
enum budget_kind arm_pace(const struct arm_id *id);
