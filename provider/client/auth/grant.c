#include "client/auth/grant.h"

#include "base/duration.h"
#include "client/auth/claims.h"

#include <stdlib.h>
#include <time.h>

#define UNSTATED_LIFETIME_S 600
#define LONGEST_LIFETIME_S (24 * 60 * 60)

/* Issuers write seconds as a number or as a string. */
static bool read_seconds(const cJSON *json, const char *name, double *seconds)
{
    const cJSON *item = json_at(json, name);
    if (cJSON_IsNumber(item)) {
        *seconds = item->valuedouble;
        return true;
    }
    const char *text = json_text(json, name);
    if (!text)
        return false;
    char *end;
    *seconds = (double)strtoll(text, &end, 10);
    return *end == '\0';
}

static double lifetime_s(struct arena *arena, const cJSON *json, const char *token,
                         const struct http_reply *reply)
{
    double seconds;
    if (read_seconds(json, "expires_in", &seconds))
        return seconds;
    if (!read_seconds(json, "expires_on", &seconds) &&
        !read_seconds(claims_parse(arena, token), "exp", &seconds))
        return UNSTATED_LIFETIME_S;
    int64_t now_ms;
    if (!reply || !http_date(reply, &now_ms))
        now_ms = SECONDS(time(NULL));
    return seconds - (double)now_ms / 1000;
}

static bool fits_a_header(const char *token)
{
    for (; *token; token++)
        if (*token <= ' ' || *token > '~')
            return false;
    return true;
}

bool grant_read(struct arena *arena, const cJSON *json, const char *name,
                const struct http_reply *reply, struct grant *grant)
{
    const char *token = json_text(json, name);
    if (!token || !fits_a_header(token))
        return false;
    double seconds = lifetime_s(arena, json, token, reply);
    if (seconds > LONGEST_LIFETIME_S)
        seconds = LONGEST_LIFETIME_S;
    *grant = (struct grant){.text = token, .lifetime_ms = seconds > 0 ? SECONDS(seconds) : 0};
    return true;
}

struct finding grant_unreadable(struct arena *arena, struct finding exchange, const char *issuer)
{
    return finding_revise(exchange, ANSWER_NONE,
                          text_format(arena, "%s sent a reply that holds no token", issuer), NULL);
}
