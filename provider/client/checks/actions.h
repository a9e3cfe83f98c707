/* What Azure's permission blocks allow. `blocks` is an array of objects with the lists actions,
 * notActions, dataActions and notDataActions, as in a role or in the caller's permissions. */
#pragma once

#include "base/json.h"
#include "client/margin.h"

enum action_plane { ACTION_DATA, ACTION_CONTROL };

/* If `action` has a wildcard, one block must allow all that it stands for. */
bool actions_allow(const cJSON *blocks, enum action_plane plane, const char *action);

/* Whether `blocks` allow all that the blocks of `role` do. */
bool actions_cover(const cJSON *blocks, const cJSON *role);

bool actions_well_formed(const cJSON *blocks);

struct text_list actions_granted(struct arena *arena, const cJSON *blocks, enum action_plane plane);

/* The margin of the slowest service that these data actions belong to. */
enum margin actions_margin(struct text_list data_actions);
