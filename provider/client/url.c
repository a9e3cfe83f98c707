#include "client/url.h"

#include "client/libcurl.h"

#include <string.h>

static const char *adopt(struct arena *arena, char *text)
{
    arena_defer(arena, curl_free, text);
    return text;
}

static const char *part(struct arena *arena, CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *text = NULL;
    return curl_url_get(parsed, which, &text, flags) == CURLUE_OK ? adopt(arena, text) : NULL;
}

bool url_parse(struct arena *arena, const char *text, struct url *url)
{
    libcurl_init();
    CURLU *parsed = curl_url();
    bool valid = text && curl_url_set(parsed, CURLUPART_URL, text, 0) == CURLUE_OK;
    *url = (struct url){
        .scheme = text_lower(arena, part(arena, parsed, CURLUPART_SCHEME, 0)),
        .host = text_lower(arena, part(arena, parsed, CURLUPART_HOST, 0)),
        .port = part(arena, parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT),
        .path = part(arena, parsed, CURLUPART_PATH, 0),
        .query = part(arena, parsed, CURLUPART_QUERY, 0),
        .has_user_info =
            part(arena, parsed, CURLUPART_USER, 0) || part(arena, parsed, CURLUPART_PASSWORD, 0),
    };
    const char *port = part(arena, parsed, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    curl_url_cleanup(parsed);

    if (!valid || !(text_equal(url->scheme, "https") || text_equal(url->scheme, "http")))
        return false;
    /* libcurl lets any high byte through, and a host is shown in messages. */
    if (!text_equal(url->host, text_printable(arena, url->host, strlen(url->host))))
        return false;
    url->origin = text_format(arena, "%s://%s%s%s", url->scheme, url->host, port ? ":" : "",
                              port ? port : "");
    return true;
}

const char *url_escape(struct arena *arena, const char *text)
{
    libcurl_init();
    const char *escaped = adopt(arena, curl_easy_escape(NULL, text, 0));
    if (!escaped)
        memory_exhausted("room for a URL");
    return escaped;
}

const char *url_unescape(struct arena *arena, const char *text)
{
    libcurl_init();
    int size = 0;
    const char *plain = adopt(arena, curl_easy_unescape(NULL, text, 0, &size));
    for (int i = 0; plain && i < size; i++)
        if ((unsigned char)plain[i] < ' ' || plain[i] == '\x7f')
            return NULL;
    return plain;
}
