/* The one allocator. It aborts when memory runs out, and wipes every block that it frees, so no
 * caller has to know which of its bytes were secret. */
#pragma once

#include <stddef.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define MUST_USE __attribute__((warn_unused_result))

/* Zeroed. */
MUST_USE __attribute__((returns_nonnull)) void *memory_alloc(size_t size);
MUST_USE __attribute__((returns_nonnull)) void *memory_resize(void *block, size_t size);
void memory_free(void *block);

/* For failures that leave nothing to do, such as having no memory or no thread. */
_Noreturn void memory_exhausted(const char *what);
