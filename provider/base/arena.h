/* Memory with one lifetime: a call, a sample or the process. An arena starts zeroed and belongs to
 * one thread at a time. Assigning it moves its contents. */
#pragma once

#include "base/memory.h"

struct arena {
    struct arena_block *newest;
};

#define SCOPED_ARENA(name) CLEANUP(arena_release) struct arena name = {0}
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* Zeroed. */
MUST_USE __attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);

/* Returns `items`, or a larger copy, with room for one more than its `count` items. The array must
 * have started as NULL and have grown only by this function. */
MUST_USE __attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *items,
                                                           size_t count, size_t item_size);

/* Ties a library's handle to the arena's lifetime. */
void arena_defer(struct arena *arena, void (*release)(void *), void *handle);

/* Wipes and frees everything. The arena can be used again. */
void arena_release(struct arena *arena);
