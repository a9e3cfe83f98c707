/* Rate budgets, shared by the whole process, because azuread and azurerm draw on the same quotas.
 */
#pragma once

#include "base/context.h"

enum budget_kind {
    BUDGET_GRAPH,      /* one for all */
    BUDGET_ARM,        /* for each subscription */
    BUDGET_IDENTITIES, /* user-assigned identities, for each subscription */
    BUDGET_IDENTITY,   /* for each user-assigned identity */
    BUDGET_LOGIN,      /* for each client */
    BUDGET_HOST,       /* data planes, http and dns, for each host */
    BUDGET_KINDS
};

struct budget {
    enum budget_kind kind;
    const char *key; /* compared ignoring case */
};

int64_t budget_interval_ms(enum budget_kind kind);

/* Queues until one request may be sent under all of `budgets`, which go from the narrowest to the
 * widest. False if the context ended. */
MUST_USE bool budget_spend(struct context *context, const struct budget *budgets, size_t count);
/* Must follow each budget_spend that succeeded, once its request is over. */
void budget_finish(const struct budget *budgets, size_t count);

/* Lets nothing through for a while, as Retry-After asks. */
void budget_pause(struct budget budget, int64_t duration_ms);
