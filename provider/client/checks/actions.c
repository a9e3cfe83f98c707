#include "client/checks/actions.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *granted, *excluded;
} lists[] = {
    [ACTION_CONTROL] = {"actions", "notActions"},
    [ACTION_DATA] = {"dataActions", "notDataActions"},
};

static const struct {
    const char *namespace;
    enum margin margin;
} margins[] = {
    {"Microsoft.KeyVault/", MARGIN_ROLE_VAULT},
    {"Microsoft.ServiceBus/", MARGIN_ROLE_MESSAGING},
    {"Microsoft.EventHub/", MARGIN_ROLE_MESSAGING},
    {"Microsoft.AppConfiguration/", MARGIN_ROLE_APP_CONFIG},
};

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* A star stands for any text, slashes included. A star in `text` is matched only by a star. */
static bool matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (same_letter(*pattern, *text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

/* Whether any action matches both. If each has a star, only their two ends can disagree. */
static bool overlap(const char *left, const char *right)
{
    if (!strchr(left, '*') || !strchr(right, '*'))
        return matches(left, right) || matches(right, left);
    for (size_t i = 0; left[i] != '*' && right[i] != '*'; i++)
        if (!same_letter(left[i], right[i]))
            return false;
    const char *left_end = left + strlen(left) - 1, *right_end = right + strlen(right) - 1;
    for (; *left_end != '*' && *right_end != '*'; left_end--, right_end--)
        if (!same_letter(*left_end, *right_end))
            return false;
    return true;
}

static bool any_matches(const cJSON *patterns, const char *action)
{
    const cJSON *pattern;
    cJSON_ArrayForEach(pattern, patterns)
        if (cJSON_IsString(pattern) && matches(pattern->valuestring, action))
            return true;
    return false;
}

/* `unwanted` are the parts of `action` that need not be allowed. */
static bool block_allows(const cJSON *block, enum action_plane plane, const char *action,
                         const cJSON *unwanted)
{
    const cJSON *exclusions = json_at(block, lists[plane].excluded), *exclusion;
    cJSON_ArrayForEach(exclusion, exclusions)
        if (cJSON_IsString(exclusion) && overlap(exclusion->valuestring, action) &&
            !any_matches(unwanted, exclusion->valuestring) && !any_matches(unwanted, action))
            return false;
    return any_matches(json_at(block, lists[plane].granted), action);
}

static bool any_block_allows(const cJSON *blocks, enum action_plane plane, const char *action,
                             const cJSON *unwanted)
{
    const cJSON *block;
    cJSON_ArrayForEach(block, blocks)
        if (block_allows(block, plane, action, unwanted))
            return true;
    return false;
}

bool actions_allow(const cJSON *blocks, enum action_plane plane, const char *action)
{
    return any_block_allows(blocks, plane, action, NULL);
}

static bool cover_list(const cJSON *blocks, const cJSON *wanted, enum action_plane plane)
{
    const cJSON *actions = json_at(wanted, lists[plane].granted), *action;
    const cJSON *unwanted = json_at(wanted, lists[plane].excluded);
    cJSON_ArrayForEach(action, actions)
        if (cJSON_IsString(action) &&
            !any_block_allows(blocks, plane, action->valuestring, unwanted))
            return false;
    return true;
}

bool actions_cover(const cJSON *blocks, const cJSON *role)
{
    const cJSON *wanted;
    cJSON_ArrayForEach(wanted, role)
        if (!cover_list(blocks, wanted, ACTION_CONTROL) || !cover_list(blocks, wanted, ACTION_DATA))
            return false;
    return true;
}

bool actions_well_formed(const cJSON *blocks)
{
    const cJSON *block;
    cJSON_ArrayForEach(block, blocks)
        if (!cJSON_IsArray(json_at(block, "actions")) &&
            !cJSON_IsArray(json_at(block, "dataActions")))
            return false;
    return cJSON_IsArray(blocks);
}

struct text_list actions_granted(struct arena *arena, const cJSON *blocks, enum action_plane plane)
{
    struct text_list granted = {0};
    const cJSON *block;
    cJSON_ArrayForEach(block, blocks) {
        const cJSON *actions = json_at(block, lists[plane].granted), *action;
        cJSON_ArrayForEach(action, actions)
            if (cJSON_IsString(action))
                text_list_add(arena, &granted, action->valuestring);
    }
    return granted;
}

enum margin actions_margin(struct text_list data_actions)
{
    enum margin slowest = data_actions.count > 0 ? MARGIN_NONE : MARGIN_ROLE_OTHER;
    for (size_t i = 0; i < data_actions.count; i++) {
        enum margin margin = MARGIN_ROLE_OTHER;
        for (size_t row = 0; row < ARRAY_LENGTH(margins); row++)
            if (text_starts_fold(data_actions.items[i], margins[row].namespace))
                margin = margins[row].margin;
        if (margin_default_ms(margin) > margin_default_ms(slowest))
            slowest = margin;
    }
    return slowest;
}
