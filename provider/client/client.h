/* The provider's settings, and what is learned once and shared: the cloud and the tokens. Making a
 * client reads no file and sends nothing. Any thread may use it. */
#pragma once

#include "base/gate.h"
#include "base/value.h"

struct client {
    struct arena arena;
    const struct value *config; /* the provider block; null for the command line */
    struct token_cache *tokens;
    struct gate cloud_gate; /* guards the arena too, once the client is made */
    const struct cloud *cloud;
};

/* Copies `config`. */
struct client *client_new(const struct value *config);
void client_free(struct client *client);

/* False while the provider block has unknown values. Nothing may then be asked of Azure, since
 * the environment could name another tenant than the block will. */
bool client_is_configured(const struct client *client);
