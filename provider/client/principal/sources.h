/* The three places that can name a principal. Each function reads once. `pinned_id` may be NULL;
 * where a key has several matches and it is one of them, it wins. */
#pragma once

#include "client/azure.h"
#include "client/principal/lookup.h"

/* Graph, by object ID. `type` may be NULL. */
struct sighting directory_principal_read(struct probe *probe, const char *id,
                                         const struct principal_type *type);
/* Graph, by a client ID, an object ID or a name. */
struct sighting directory_principal_find(struct probe *probe, const struct principal_key *key);
/* Graph: whether `pinned` exists and still answers to `key`. */
struct sighting directory_principal_recheck(struct probe *probe, const struct principal_key *key,
                                            const struct principal *pinned);

/* Resource Manager. */
struct sighting managed_principal_find(struct probe *probe, const struct principal_key *key,
                                       const char *pinned_id);

/* The claims of the provider's own token. */
struct sighting caller_principal_find(struct probe *probe);

/* A sighting with the reply's finding, and the tenant of whoever asked if the service answered. */
struct sighting sighting_from(struct probe *probe, const struct azure_reply *reply);

/* Makes `seen` say that the key has several matches, which `candidates` describes. */
void sighting_set_ambiguous(struct arena *arena, struct sighting *seen, struct text_list candidates,
                            const char *remedy);
