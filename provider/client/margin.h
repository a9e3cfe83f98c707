/* How long to hold when a probe cannot do what the consumer will do. */
#pragma once

#include <stdint.h>

enum margin {
    MARGIN_NONE, /* the evidence is direct */
    MARGIN_ROLE_VAULT,
    MARGIN_ROLE_MESSAGING,
    MARGIN_ROLE_APP_CONFIG,
    MARGIN_ROLE_OTHER,
    MARGIN_CREDENTIAL,
    MARGIN_SIGNED_IN_USER,
    MARGIN_IDENTITY,
};

int64_t margin_default_ms(enum margin margin);
