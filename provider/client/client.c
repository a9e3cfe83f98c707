#include "client/client.h"

#include "client/auth/token.h"

struct client *client_new(const struct value *config)
{
    struct client *client = memory_alloc(sizeof *client);
    client->config = value_copy(&client->arena, config);
    client->tokens = token_cache_new();
    return client;
}

void client_free(struct client *client)
{
    if (!client)
        return;
    token_cache_free(client->tokens);
    arena_release(&client->arena);
    memory_free(client);
}

bool client_is_configured(const struct client *client)
{
    return value_is_known(client->config);
}
