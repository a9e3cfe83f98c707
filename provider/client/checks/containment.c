#include "client/checks/containment.h"

#include <stdlib.h>
#include <strings.h>

static bool contains(const cJSON *actual, const cJSON *wanted);

static int compare_fold(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

static struct text_list sorted_strings(struct arena *arena, const cJSON *array)
{
    struct text_list strings = {
        .items = ARENA_ARRAY(arena, const char *, (size_t)cJSON_GetArraySize(array))};
    const cJSON *item;
    cJSON_ArrayForEach(item, array)
        if (cJSON_IsString(item))
            strings.items[strings.count++] = item->valuestring;
    qsort(strings.items, strings.count, sizeof *strings.items, compare_fold);
    return strings;
}

/* Goes once round the array from `start`. NULL if no item holds `wanted`. */
static const cJSON *find_item(const cJSON *array, const cJSON *start, const cJSON *wanted)
{
    for (const cJSON *item = start; item;) {
        if (contains(item, wanted))
            return item;
        item = item->next ? item->next : array->child;
        if (item == start)
            break;
    }
    return NULL;
}

/* Long lists are of strings, or come back in the order in which they were written. */
static bool array_contains(const cJSON *actual, const cJSON *wanted)
{
    SCOPED_ARENA(scratch);
    struct text_list strings = sorted_strings(&scratch, actual);
    const cJSON *last_found = actual->child, *part;
    cJSON_ArrayForEach(part, wanted) {
        if (!cJSON_IsString(part))
            last_found = find_item(actual, last_found, part);
        else if (!bsearch(&part->valuestring, strings.items, strings.count, sizeof *strings.items,
                          compare_fold))
            return false;
        if (!last_found)
            return false;
    }
    return true;
}

static bool contains(const cJSON *actual, const cJSON *wanted)
{
    /* Azure leaves out many fields that are null. */
    if (cJSON_IsNull(wanted))
        return !actual || cJSON_IsNull(actual);
    if (cJSON_IsString(wanted))
        return text_equal_fold(cJSON_GetStringValue(actual), wanted->valuestring);
    if (cJSON_IsArray(wanted))
        return cJSON_IsArray(actual) && array_contains(actual, wanted);
    if (!cJSON_IsObject(wanted))
        return cJSON_Compare(actual, wanted, true);

    const cJSON *part;
    cJSON_ArrayForEach(part, wanted)
        if (!contains(cJSON_GetObjectItem(actual, part->string), part))
            return false;
    return cJSON_IsObject(actual);
}

const char *containment_lacking(struct arena *arena, const cJSON *actual, const cJSON *wanted)
{
    if (!cJSON_IsObject(wanted) || !cJSON_IsObject(actual))
        return contains(actual, wanted) ? NULL : "";
    const cJSON *part;
    cJSON_ArrayForEach(part, wanted) {
        const char *below =
            containment_lacking(arena, cJSON_GetObjectItem(actual, part->string), part);
        if (below)
            return text_format(arena, "/%s%s", part->string, below);
    }
    return NULL;
}
