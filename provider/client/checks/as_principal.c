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

static struct observation observe(struct probe *probe, const struct check *check);

static const struct check *link_new(struct arena *arena, struct client *client,
                                    const struct check *const *checks, size_t count)
{
    struct link *link = ARENA_NEW(arena, struct link);
    *link = (struct link){*checks[0], client, checks, count};
    link->check.observe = observe;
    return &link->check;
}

static struct finding judge(struct arena *arena, const char *label, struct finding finding)
{
    if (finding.answer == ANSWER_YES)
        return finding;
    /* Graph's 403 is final for the provider's own login, but here the grant is what is awaited. */
    if (finding.answer == ANSWER_NEVER && text_equal(finding.code, "Authorization_RequestDenied"))
        finding = finding_revise(finding, ANSWER_NOT_YET, "Graph refuses the principal",
                                 "Check that the principal is assigned a Graph app role that "
                                 "allows this read.");
    finding.what = text_format(arena, "reading %s as that principal: %s", label, finding.what);
    return finding;
}

static struct observation observe(struct probe *probe, const struct check *check)
{
    const struct link *link = (const struct link *)check;
    struct client *own = probe->client;
    probe->client = link->client;
    struct observation seen = link->checks[0]->observe(probe, link->checks[0]);
    probe->client = own;

    seen.finding = judge(probe->arena, check->name, seen.finding);
    if (seen.finding.answer == ANSWER_YES && link->count > 1)
        seen.then = link_new(probe->arena, link->client, link->checks + 1, link->count - 1);
    return seen;
}

static void release_client(void *client)
{
    client_free(client);
}

const struct check *as_principal(struct probe *probe, const struct cloud *cloud,
                                 struct credential credential, const struct check *const *checks,
                                 size_t count)
{
    struct credential *kept = ARENA_NEW(probe->arena, struct credential);
    *kept = credential;
    struct client *client = client_new(probe->client->config);
    arena_defer(probe->arena, release_client, client);
    client->cloud = cloud;
    token_cache_try_out(client->tokens, kept);
    return link_new(probe->arena, client, checks, count);
}
