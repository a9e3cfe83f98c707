/* What Entra's refusals mean. Only their numbers are read: the text beside them can quote the
 * credential that was sent. */
#pragma once

#include "base/json.h"
#include "client/finding.h"

#define AADSTS_WRONG_SECRET 7000215
#define AADSTS_OUT_OF_TIME "AADSTS700024"

/* The number of the first "AADSTS..." in `text`, which may be NULL; or 0. */
int aadsts_in_text(const char *text);
/* The number in an error reply, or 0. */
int aadsts_in_reply(const cJSON *json);

struct finding aadsts_judge(struct arena *arena, struct finding exchange, int code);
