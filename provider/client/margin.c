#include "client/margin.h"

#include "base/duration.h"

/* These cover the usual delay, not the documented worst. docs/guides/checks.md gives their basis.
 */
static const int64_t margins_ms[] = {
    [MARGIN_NONE] = 0,
    [MARGIN_ROLE_VAULT] = SECONDS(60),
    [MARGIN_ROLE_MESSAGING] = SECONDS(330),
    [MARGIN_ROLE_APP_CONFIG] = SECONDS(600),
    [MARGIN_ROLE_OTHER] = SECONDS(120),
    [MARGIN_CREDENTIAL] = SECONDS(30),
    [MARGIN_SIGNED_IN_USER] = SECONDS(30),
    [MARGIN_IDENTITY] = SECONDS(30),
};

int64_t margin_default_ms(enum margin margin)
{
    return margins_ms[margin];
}
