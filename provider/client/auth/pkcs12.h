/* A client certificate with its key, and the assertions that it signs. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Lives as long as its arena. Any thread may sign with it. */
struct certificate;

/* Both return NULL, or whole sentences on what is wrong. `password` may be NULL. */
MUST_USE const char *certificate_open(struct arena *arena, const void *pkcs12, size_t size,
                                      const char *password, const struct certificate **certificate);
MUST_USE const char *certificate_open_base64(struct arena *arena, const char *base64,
                                             const char *password,
                                             const struct certificate **certificate);

/* A JWT for the token endpoint at `url`, or NULL if the key cannot sign. */
const char *certificate_assertion(struct arena *arena, const struct certificate *certificate,
                                  const char *client_id, const char *url, int64_t unix_s);
