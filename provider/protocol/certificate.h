/* The throwaway certificate that this process proves itself with to Terraform. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct certificate {
    const char *certificate_pem;
    const char *key_pem;
    const char *handshake_text; /* DER in base64; Terraform refuses padding */
};

MUST_USE bool certificate_create(struct arena *arena, struct certificate *certificate);
