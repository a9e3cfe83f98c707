#include "client/libcurl.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

static char *duplicate(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_alloc(size), text, size);
}

static void *allocate_array(size_t count, size_t item_size)
{
    size_t size = 0;
    return memory_alloc(__builtin_mul_overflow(count, item_size, &size) ? SIZE_MAX : size);
}

/* libcurl copies headers and bodies, so it too gets the allocator that wipes. */
static void init_once(void)
{
    if (curl_global_init_mem(CURL_GLOBAL_DEFAULT, memory_alloc, memory_free, memory_resize,
                             duplicate, allocate_array) != CURLE_OK)
        memory_exhausted("resources for libcurl");
}

void libcurl_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_once);
}
