#include "client/auth/query.h"

#include "client/url.h"

#include <string.h>

const char *query_default(struct arena *arena, const char *url, const char *name, const char *value)
{
    const char *query = strchr(url, '?');
    struct text_list present = text_split(arena, query ? query + 1 : "", '&');
    for (size_t i = 0; i < present.count; i++)
        if (text_starts_fold(present.items[i], text_format(arena, "%s=", name)))
            return url;
    if (!value)
        return url;
    return text_format(arena, "%s%c%s=%s", url, query ? '&' : '?', name, url_escape(arena, value));
}
