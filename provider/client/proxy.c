#include "client/proxy.h"

#include "client/settings.h"

#include <string.h>

static const char *variable(struct arena *arena, const char *name)
{
    const char *value = setting_from_environment(arena, name);
    return value ? value : setting_from_environment(arena, text_lower(arena, name));
}

static bool is_loopback(const char *host)
{
    return text_equal(host, "localhost") || text_equal(host, "[::1]") ||
           (text_starts_fold(host, "127.") && host[strspn(host, "0123456789.")] == '\0');
}

/* libcurl knows neither "*.example.com" nor "example.com:443", and "*" only by itself. */
static const char *exceptions_for(struct arena *arena, const struct url *url)
{
    struct text_list entries = text_split(arena, variable(arena, "NO_PROXY"), ',');
    for (size_t i = 0; i < entries.count; i++) {
        char *entry = text_trim(arena, entries.items[i]);
        if (text_equal(entry, "*"))
            return entry;
        char *colon = strchr(entry, ':');
        if (colon && text_equal(colon + 1, url->port))
            *colon = '\0';
        entries.items[i] = entry + text_starts_fold(entry, "*.");
    }
    return text_join(arena, entries, ",");
}

struct proxy proxy_for(struct arena *arena, const struct url *url)
{
    const char *proxy =
        variable(arena, text_equal(url->scheme, "https") ? "HTTPS_PROXY" : "HTTP_PROXY");
    if (!proxy || is_loopback(url->host))
        return (struct proxy){.url = ""};
    bool is_http = text_starts_fold(proxy, "http://") || !strstr(proxy, "://");
    return (struct proxy){proxy, is_http ? 80 : 0, exceptions_for(arena, url)};
}
