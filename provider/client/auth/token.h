/* Access tokens for a client's login, cached and renewed once for all who wait. */
#pragma once

#include "client/probe.h"

struct credential;

struct token {
    const char *text;
    /* From its claims, in lower case. Any may be NULL, since a token may be opaque. */
    const char *object_id, *tenant_id, *client_id;
    bool delegated; /* a signed-in user's */
};

struct token_cache *token_cache_new(void);
void token_cache_free(struct token_cache *cache);

/* Makes an unused cache sign in with `credential`, which it borrows, whatever the settings say.
 * That credential is itself being waited for, so a refusal is "not yet", and tokens are kept only
 * briefly: one lucky token must not stand for every login replica. */
void token_cache_try_out(struct token_cache *cache, const struct credential *credential);

/* `resource` is without "/.default". After a "yes", `token` is a copy in the probe's arena. A
 * refusal of the provider's own login is "no answer" until it has lasted, and then "never". */
MUST_USE struct finding token_get(struct probe *probe, const char *resource, struct token *token);

/* The service refused `token`, and a new one may carry new rights. However often this is called,
 * the login service sees only an occasional renewal. */
void token_refused(struct probe *probe, const char *resource, const struct token *token);
