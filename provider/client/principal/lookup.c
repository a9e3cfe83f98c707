#include "client/principal/lookup.h"

#include "client/arm.h"
#include "client/principal/sources.h"

static bool is_in_graph_alone(const struct principal_key *key)
{
    return key->kind != KEY_RESOURCE_ID && key->kind != KEY_CALLER;
}

static struct sighting find_outside_graph(struct probe *probe, const struct principal_key *key,
                                          const char *pinned_id)
{
    return key->kind == KEY_CALLER ? caller_principal_find(probe)
                                   : managed_principal_find(probe, key, pinned_id);
}

static bool differ(const char *left, const char *right)
{
    return left && right && !text_equal(left, right);
}

struct sighting principal_find(struct probe *probe, const struct principal_key *key)
{
    if (is_in_graph_alone(key))
        return directory_principal_find(probe, key);

    struct sighting seen = find_outside_graph(probe, key, NULL);
    struct principal *principal = &seen.principal;
    if (seen.finding.answer != ANSWER_YES ||
        differ(principal->tenant_id, principal->login_tenant_id))
        return seen;

    struct sighting listed = directory_principal_read(probe, principal->id, principal->type);
    if (listed.finding.answer == ANSWER_NEVER && listed.finding.status == 403)
        return seen;
    seen.finding = listed.finding;
    if (listed.finding.missing) {
        seen.finding.what =
            text_format(probe->arena, "Graph does not have its principal, %s", principal->id);
        seen.finding.advice = "If the identity was just created or recreated, raise timeout. "
                              "Otherwise the resource still names an identity that was deleted.";
    } else if (listed.finding.answer == ANSWER_YES) {
        seen.in_directory = true;
        seen.birth_ms = listed.birth_ms;
        principal->display_name = listed.principal.display_name;
        principal->client_id = listed.principal.client_id;
    }
    return seen;
}

struct sighting principal_recheck(struct probe *probe, const struct principal_key *key,
                                  const struct principal *pinned)
{
    struct sighting seen = is_in_graph_alone(key) ? directory_principal_recheck(probe, key, pinned)
                                                  : find_outside_graph(probe, key, pinned->id);
    if (differ(seen.principal.login_tenant_id, pinned->login_tenant_id))
        seen.finding = (struct finding){
            .answer = ANSWER_NEVER,
            .what = text_format(probe->arena,
                                "the provider is signed in to the tenant %s, but the principal was "
                                "found from %s",
                                seen.principal.login_tenant_id, pinned->login_tenant_id),
            .advice = "Check tenant_id and ARM_TENANT_ID. If the move is intended, remove this "
                      "resource from the state first."};
    else if (!is_in_graph_alone(key) && text_equal(seen.principal.id, pinned->id))
        seen.principal = *pinned;
    return seen;
}

struct key_check {
    struct check check;
    const struct principal_key *key;
};

struct listing_check {
    struct check check;
    struct principal principal;
};

static struct observation observe_listing(struct probe *probe, const struct check *check)
{
    const struct principal *principal = &((const struct listing_check *)check)->principal;
    struct sighting seen = directory_principal_read(probe, principal->id, principal->type);
    return (struct observation){.finding = seen.finding,
                                .birth_ms = seen.birth_ms,
                                .detail = principal_to_value(probe->arena, principal)};
}

static struct observation observe_key(struct probe *probe, const struct check *check)
{
    const struct principal_key *key = ((const struct key_check *)check)->key;
    struct sighting seen = principal_find(probe, key);
    struct observation observation = {.finding = seen.finding};
    if (seen.finding.answer != ANSWER_YES)
        return observation;

    observation.subject = seen.principal.id;
    observation.birth_ms = seen.birth_ms;
    observation.detail = principal_to_value(probe->arena, &seen.principal);
    if (key->kind != KEY_RESOURCE_ID)
        return observation;
    if (!seen.in_directory) {
        observation.margin = MARGIN_IDENTITY;
    } else if (check->pace == BUDGET_IDENTITY) {
        /* ARM's slow pace would leave Graph's replicas barely sampled. */
        struct listing_check *listing = ARENA_NEW(probe->arena, struct listing_check);
        *listing = (struct listing_check){
            {.observe = observe_listing, .name = check->name, .pace = BUDGET_GRAPH},
            seen.principal};
        observation.then = &listing->check;
    }
    return observation;
}

struct check *principal_check(struct arena *arena, const struct principal_key *key)
{
    struct key_check *self = ARENA_NEW(arena, struct key_check);
    *self = (struct key_check){
        {.observe = observe_key,
         .name = principal_key_describe(arena, key),
         .pace = key->kind == KEY_RESOURCE_ID ? arm_pace(&key->resource) : BUDGET_GRAPH},
        key};
    return &self->check;
}
