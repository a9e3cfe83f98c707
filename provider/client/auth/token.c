#include "client/auth/token.h"

#include "base/duration.h"
#include "base/log.h"
#include "client/auth/claims.h"
#include "client/auth/exchange.h"
#include "client/auth/login.h"
#include "client/auth/renewal.h"

#include <pthread.h>
#include <stdatomic.h>

#define TRY_OUT_REUSE_MS SECONDS(1)

/* What is known about one resource. All but the gate and `askers` is guarded by the cache's mutex.
 */
struct entry {
    struct entry *next;
    const char *resource;
    struct gate gate;  /* held while the login service is asked */
    atomic_int askers; /* those who have found a renewal due */
    struct renewal renewal;
    struct arena token_arena, latest_arena;
    struct token token;
    struct finding latest; /* of the last attempt to get one */
};

struct token_cache {
    pthread_mutex_t mutex;
    struct arena arena;
    struct entry *entries;
    const struct credential *tried_out;
    atomic_bool proven; /* some token has been issued */
};

struct token_cache *token_cache_new(void)
{
    struct token_cache *cache = memory_alloc(sizeof *cache);
    pthread_mutex_init(&cache->mutex, NULL);
    return cache;
}

void token_cache_free(struct token_cache *cache)
{
    for (struct entry *entry = cache->entries; entry; entry = entry->next) {
        arena_release(&entry->token_arena);
        arena_release(&entry->latest_arena);
    }
    arena_release(&cache->arena);
    pthread_mutex_destroy(&cache->mutex);
    memory_free(cache);
}

void token_cache_try_out(struct token_cache *cache, const struct credential *credential)
{
    cache->tried_out = credential;
}

static struct entry *entry_for(struct token_cache *cache, const char *resource)
{
    pthread_mutex_lock(&cache->mutex);
    struct entry *entry = cache->entries;
    while (entry && !text_equal(entry->resource, resource))
        entry = entry->next;
    if (!entry) {
        entry = ARENA_NEW(&cache->arena, struct entry);
        entry->resource = text_copy(&cache->arena, resource);
        entry->next = cache->entries;
        cache->entries = entry;
    }
    pthread_mutex_unlock(&cache->mutex);
    return entry;
}

static struct token token_copy(struct arena *arena, struct token token)
{
    token.text = text_copy(arena, token.text);
    token.object_id = text_copy(arena, token.object_id);
    token.tenant_id = text_copy(arena, token.tenant_id);
    token.client_id = text_copy(arena, token.client_id);
    return token;
}

/* Copies out the token while it is valid, else the last failure. False if a renewal comes first. */
static bool recall(struct probe *probe, struct entry *entry, bool another_renews,
                   struct token *token, struct finding *finding)
{
    struct token_cache *cache = probe->client->tokens;
    pthread_mutex_lock(&cache->mutex);
    int64_t now_ms = clock_now_ms();
    bool valid = entry->token.text && now_ms < entry->renewal.expires_ms;
    bool settled = now_ms < entry->renewal.due_ms || (valid && another_renews);
    if (settled && valid)
        *token = token_copy(probe->arena, entry->token);
    if (settled)
        *finding = valid && entry->latest.answer != ANSWER_YES
                       ? FINDING_YES
                       : finding_copy(probe->arena, entry->latest);
    pthread_mutex_unlock(&cache->mutex);
    return settled;
}

static void remember(struct token_cache *cache, struct entry *entry, struct finding finding,
                     const struct grant *grant)
{
    int64_t now_ms = clock_now_ms();
    if (finding.answer == ANSWER_YES) {
        SCOPED_ARENA(scratch);
        arena_release(&entry->token_arena);
        entry->token = token_copy(&entry->token_arena, claims_describe(&scratch, grant));
        renewal_succeeded(&entry->renewal, grant->lifetime_ms, now_ms);
        cache->proven = true;
    } else {
        enum answer verdict = renewal_failed(&entry->renewal, finding, cache->proven, now_ms);
        if (!cache->tried_out)
            finding.answer = verdict;
    }
    arena_release(&entry->latest_arena);
    entry->latest = finding_copy(&entry->latest_arena, finding);
    if (cache->tried_out) {
        entry->renewal.due_ms = now_ms + TRY_OUT_REUSE_MS;
        entry->renewal.expires_ms = finding.answer == ANSWER_YES ? entry->renewal.due_ms : 0;
    }
}

/* The caller holds the entry's gate. */
static void renew(struct probe *probe, struct entry *entry)
{
    struct token_cache *cache = probe->client->tokens;
    struct grant grant = {0};
    struct finding finding =
        cache->tried_out ? exchange_credential(probe, cache->tried_out, entry->resource, &grant)
                         : login_fetch(probe, entry->resource, cache->proven, &grant);
    log_debug("token for %s: %s", entry->resource,
              finding.answer == ANSWER_YES ? "issued" : finding_describe(probe->arena, finding));

    pthread_mutex_lock(&cache->mutex);
    /* One waiter's cancellation says nothing to the others. */
    if (finding.answer == ANSWER_YES || !context_ended(probe->context))
        remember(cache, entry, finding, &grant);
    pthread_mutex_unlock(&cache->mutex);
}

struct finding token_get(struct probe *probe, const char *resource, struct token *token)
{
    struct entry *entry = entry_for(probe->client->tokens, resource);
    struct finding finding = FINDING_INTERRUPTED;
    if (recall(probe, entry, false, token, &finding))
        return finding;
    /* While the token lasts, only the first to ask waits for its renewal. */
    bool another_renews = entry->askers++ > 0;
    if (!recall(probe, entry, another_renews, token, &finding) &&
        gate_enter(&entry->gate, probe->context)) {
        while (!recall(probe, entry, false, token, &finding) && !context_ended(probe->context))
            renew(probe, entry);
        gate_leave(&entry->gate);
    }
    entry->askers--;
    return finding;
}

void token_refused(struct probe *probe, const char *resource, const struct token *token)
{
    struct token_cache *cache = probe->client->tokens;
    struct entry *entry = entry_for(cache, resource);
    pthread_mutex_lock(&cache->mutex);
    if (text_equal(entry->token.text, token->text))
        renewal_bring_forward(&entry->renewal, clock_now_ms());
    pthread_mutex_unlock(&cache->mutex);
}
