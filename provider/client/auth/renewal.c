#include "client/auth/renewal.h"

#include "base/duration.h"
#include "base/numbers.h"

static int64_t doubled(int64_t first_ms, int times, int64_t limit_ms)
{
    return smaller(first_ms << smaller(times, 16), limit_ms);
}

void renewal_succeeded(struct renewal *renewal, int64_t lifetime_ms, int64_t now_ms)
{
    /* Even a token that arrives expired is not asked for again at every request. */
    if (lifetime_ms < SECONDS(2))
        lifetime_ms = SECONDS(2);
    *renewal = (struct renewal){
        .issued_ms = now_ms,
        .expires_ms = now_ms + lifetime_ms - smaller(lifetime_ms / 10, SECONDS(30)),
        .due_ms = now_ms + lifetime_ms - smaller(lifetime_ms / 2, MINUTES(5)),
        .early_renewal_count = renewal->early_renewal_count,
    };
}

/* How long refusals must go on before they are believed. */
static int64_t patience_ms(struct finding refusal, bool proven)
{
    bool may_be_lag = refusal.answer == ANSWER_NOT_YET;
    if (proven)
        return may_be_lag ? MINUTES(5) : SECONDS(30);
    if (may_be_lag)
        return SECONDS(3);
    return refusal.status ? 1 : 0;
}

enum answer renewal_failed(struct renewal *renewal, struct finding failure, bool proven,
                           int64_t now_ms)
{
    renewal->due_ms = now_ms + doubled(250, renewal->failures++, SECONDS(10));
    if (failure.answer == ANSWER_NONE)
        return ANSWER_NONE;
    if (renewal->refusals++ == 0)
        renewal->refused_ms = now_ms;
    if (now_ms - renewal->refused_ms < patience_ms(failure, proven))
        return ANSWER_NONE;
    renewal->due_ms = now_ms + SECONDS(10);
    return ANSWER_NEVER;
}

void renewal_bring_forward(struct renewal *renewal, int64_t now_ms)
{
    int64_t rest_ms = doubled(SECONDS(10), renewal->early_renewal_count, MINUTES(1));
    if (renewal->failures > 0 || now_ms >= renewal->due_ms || now_ms < renewal->issued_ms + rest_ms)
        return;
    renewal->due_ms = now_ms;
    renewal->early_renewal_count++;
}
