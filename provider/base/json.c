#include "base/json.h"

#include <pthread.h>
#include <string.h>

/* cJSON writes a global error position on every parse. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

/* Parsed replies hold tokens, so they go through the allocator that wipes. This runs before main,
 * since a tree must be freed by the allocator that made it. */
__attribute__((constructor)) static void use_wiping_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = memory_alloc, .free_fn = memory_free});
}

static bool is_within_depth(const cJSON *json, int levels_left)
{
    if (levels_left == 0 && (cJSON_IsArray(json) || cJSON_IsObject(json)))
        return false;
    for (const cJSON *child = json->child; child; child = child->next)
        if (!is_within_depth(child, levels_left - 1))
            return false;
    return true;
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

const cJSON *json_parse(struct arena *arena, const char *text, size_t size)
{
    const char *end = NULL;
    pthread_mutex_lock(&parser_lock);
    const cJSON *json = json_own(arena, cJSON_ParseWithLengthOpts(text, size, &end, false));
    pthread_mutex_unlock(&parser_lock);
    if (!json || !is_within_depth(json, JSON_MAX_DEPTH))
        return NULL;
    for (; end < text + size; end++)
        if (!*end || !strchr(" \t\r\n", *end))
            return NULL;
    return json;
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
