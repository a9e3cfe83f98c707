/* Entra's token endpoint: an application's credential for an access token. */
#pragma once

#include "client/auth/grant.h"
#include "client/probe.h"

struct credential {
    const char *tenant_id, *client_id;
    /* Exactly one of these. */
    const char *secret;
    const char *assertion; /* a token from an issuer that the application trusts */
    const struct certificate *certificate;
};

/* Always asks for a new token. `resource` is without "/.default". A refusal that lag can cause is
 * "not yet". */
MUST_USE struct finding exchange_credential(struct probe *probe,
                                            const struct credential *credential,
                                            const char *resource, struct grant *grant);

/* A tenant's GUID or domain name in lower case, or NULL if `text` is neither. */
const char *tenant_parse(struct arena *arena, const char *text);
