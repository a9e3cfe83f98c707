#include "base/arena.h"

#include <string.h>

/* One allocation for each request, so that the sanitizers see every overrun. */
struct arena_block {
    _Alignas(max_align_t) struct arena_block *older;
    void (*release)(void *); /* if set, the block holds a handle to pass to it */
};

void *arena_alloc(struct arena *arena, size_t size)
{
    struct arena_block *block = memory_alloc(sizeof *block + size);
    block->older = arena->newest;
    arena->newest = block;
    return block + 1;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_size)
{
    /* The capacity is implied: the next power of two. */
    enum { FIRST_CAPACITY = 4 };
    if (count == 0)
        return arena_alloc(arena, FIRST_CAPACITY * item_size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(arena_alloc(arena, 2 * count * item_size), items, count * item_size);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *handle)
{
    *ARENA_NEW(arena, void *) = handle;
    arena->newest->release = release;
}

void arena_release(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        if (block->release)
            block->release(*(void **)(block + 1));
        memory_free(block);
    }
}
