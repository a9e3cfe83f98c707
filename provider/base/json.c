#include "base/json.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

/* cJSON writes a global error position on every parse. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

/* Parsed replies hold tokens, so they go through the allocator that wipes. This runs before main,
 * since a tree must be freed by the allocator that made it. */
__attribute__((constructor)) static void use_wiping_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = memory_alloc, .free_fn = memory_free});
}

struct extent {
    size_t values;
    bool too_deep;
};

/* Measures before cJSON recurses or allocates. Whether the text is JSON at all is left to cJSON. */
static struct extent measure(const char *text, size_t size)
{
    size_t values = 1;
    int depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < size && depth <= JSON_MAX_DEPTH; i++) {
        char each = text[i];
        if (each == '"') {
            in_string = !in_string;
        } else if (in_string) {
            i += each == '\\';
        } else {
            bool opens = each == '[' || each == '{';
            depth += opens - (each == ']' || each == '}');
            values += opens || each == ',';
        }
    }
    return (struct extent){values, depth > JSON_MAX_DEPTH};
}

size_t json_count_values(const char *text, size_t size)
{
    return measure(text, size).values;
}

bool json_is_over_limit(const char *text, size_t size)
{
    struct extent extent = measure(text, size);
    return extent.too_deep || extent.values > JSON_MAX_VALUES;
}

static void delete_tree(void *json)
{
    cJSON_Delete(json);
}

cJSON *json_own(struct arena *arena, cJSON *json)
{
    arena_defer(arena, delete_tree, json);
    return json;
}

static const cJSON *parse_whole(struct arena *arena, const char *text, size_t size)
{
    const char *end = NULL;
    pthread_mutex_lock(&parser_lock);
    const cJSON *json = json_own(arena, cJSON_ParseWithLengthOpts(text, size, &end, false));
    pthread_mutex_unlock(&parser_lock);
    if (!json)
        return NULL;
    for (; end < text + size; end++)
        if (!*end || !strchr(" \t\r\n", *end))
            return NULL;
    return json;
}

const cJSON *json_parse(struct arena *arena, const char *text, size_t size)
{
    return json_is_over_limit(text, size) ? NULL : parse_whole(arena, text, size);
}

const cJSON *json_parse_stored(struct arena *arena, const char *text, size_t size)
{
    return measure(text, size).too_deep ? NULL : parse_whole(arena, text, size);
}

const char *json_print(struct arena *arena, const cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    arena_defer(arena, memory_free, text);
    return text;
}

const cJSON *json_at(const cJSON *json, const char *names)
{
    SCOPED_ARENA(scratch);
    struct text_list steps = text_split(&scratch, names, '.');
    for (size_t i = 0; i < steps.count; i++)
        json = cJSON_GetObjectItem(json, steps.items[i]);
    return json;
}

const char *json_text(const cJSON *json, const char *names)
{
    const char *text = cJSON_GetStringValue(json_at(json, names));
    return text_is_empty(text) ? NULL : text;
}
