#include "client/memo.h"

#include "base/text.h"

#include <pthread.h>

struct entry {
    struct entry *next;
    const char *key, *text;
    struct gate gate;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct entry *entries;

/* Call with the lock. */
static struct entry *entry_for(const char *key)
{
    for (struct entry *entry = entries; entry; entry = entry->next)
        if (text_equal_fold(entry->key, key))
            return entry;
    struct entry *entry = ARENA_NEW(&arena, struct entry);
    entry->next = entries;
    entry->key = text_copy(&arena, key);
    return entries = entry;
}

const char *memo_get(const char *key)
{
    pthread_mutex_lock(&lock);
    const char *text = entry_for(key)->text;
    pthread_mutex_unlock(&lock);
    return text;
}

void memo_put(const char *key, const char *text)
{
    pthread_mutex_lock(&lock);
    struct entry *entry = entry_for(key);
    if (!text_equal(entry->text, text))
        entry->text = text_copy(&arena, text);
    pthread_mutex_unlock(&lock);
}

struct gate *memo_gate(const char *key)
{
    pthread_mutex_lock(&lock);
    struct gate *gate = &entry_for(key)->gate;
    pthread_mutex_unlock(&lock);
    return gate;
}
