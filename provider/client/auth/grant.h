/* A token as its issuer hands it over. */
#pragma once

#include "base/json.h"
#include "client/finding.h"
#include "client/http.h"

struct grant {
    const char *text;
    int64_t lifetime_ms;
    /* What the login knows, for a token whose claims cannot be read. Either may be NULL. */
    const char *tenant_id, *client_id;
    bool may_be_delegated;
};

/* Reads the token under `name` and its lifetime. A time of expiry is measured against the date of
 * `reply`, or where that is NULL against this machine's clock. False if there is no token. */
MUST_USE bool grant_read(struct arena *arena, const cJSON *json, const char *name,
                         const struct http_reply *reply, struct grant *grant);

/* The finding for a reply that holds neither a token nor a refusal. */
struct finding grant_unreadable(struct arena *arena, struct finding exchange, const char *issuer);
