#include "base/memory.h"

#include <openssl/crypto.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stands before each block, and keeps it aligned for any type. */
struct header {
    _Alignas(max_align_t) size_t size;
};

void memory_exhausted(const char *what)
{
    /* Terraform shows its user what follows this prefix. */
    (void)fprintf(stderr, "fatal error: terraform-provider-propagation ran out of %s\n", what);
    _Exit(EXIT_FAILURE);
}

void *memory_alloc(size_t size)
{
    /* glibc's calloc passes over the thread's cache of freed blocks, which then only fills up. */
    struct header *header = size < SIZE_MAX / 2 ? malloc(sizeof *header + size) : NULL;
    if (!header)
        memory_exhausted("memory");
    header->size = size;
    return memset(header + 1, 0, size);
}

void *memory_resize(void *block, size_t size)
{
    /* realloc could leave the old bytes behind unwiped. */
    void *resized = memory_alloc(size);
    if (block) {
        size_t old_size = ((struct header *)block - 1)->size;
        memcpy(resized, block, old_size < size ? old_size : size);
        memory_free(block);
    }
    return resized;
}

void memory_free(void *block)
{
    if (!block)
        return;
    struct header *header = (struct header *)block - 1;
    OPENSSL_cleanse(block, header->size);
    free(header);
}
