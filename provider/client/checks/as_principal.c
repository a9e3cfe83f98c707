#include "client/checks/as_principal.h"

#include "client/auth/token.h"

/* An observation leads to one further check, so the checks form a chain: each starts at the first
 * "yes" of the one before, and from then on is sampled at its own pace. */
struct link {
    struct check check;
    struct client *client;
    const struct check *const *checks; /* this link's, then those still to start */
    size_t count;
};

static void release_client(void *client)
{
    client_free(client);
}

struct client *as_principal_client(struct probe *probe, const struct cloud *cloud,
                                   struct credential credential)
{
    struct credential *kept = ARENA_NEW(probe->arena, struct credential);
    *kept = credential;
    struct client *client = client_new(probe->client->config);
    arena_defer(probe->arena, release_client, client);
    client->cloud = cloud;
    token_cache_try_out(client->tokens, kept);
    return client;
}

struct observation as_principal_observe(struct probe *probe, struct client *client,
                                        const struct check *check)
{
    struct client *own = probe->client;
    probe->client = client;
    struct observation seen = check->observe(probe, check);
    probe->client = own;
    if (seen.finding.answer == ANSWER_YES)
        return seen;

    /* Graph's 403 is final for the provider's own login, but here the grant is what is awaited. */
    if (text_equal(seen.finding.code, "Authorization_RequestDenied"))
        seen.finding = finding_revise(seen.finding, ANSWER_NOT_YET, "Graph refuses the principal",
                                      "Check that the principal is assigned a Graph app role that "
                                      "allows this read.");
    seen.finding.what = text_format(probe->arena, "reading %s as that principal: %s", check->name,
                                    seen.finding.what);
    return seen;
}

static struct observation observe_link(struct probe *probe, const struct check *check)
{
    const struct link *link = (const struct link *)check;
    struct observation seen = as_principal_observe(probe, link->client, link->checks[0]);
    seen.then = as_principal_chain(probe->arena, link->client, link->checks + 1, link->count - 1);
    return seen;
}

const struct check *as_principal_chain(struct arena *arena, struct client *client,
                                       const struct check *const *checks, size_t count)
{
    if (count == 0)
        return NULL;
    struct link *link = ARENA_NEW(arena, struct link);
    *link = (struct link){*checks[0], client, checks, count};
    link->check.observe = observe_link;
    return &link->check;
}
