/* URLs, through libcurl's parser, so that what is checked is what will be fetched. */
#pragma once

#include "base/text.h"

struct url {
    const char *scheme; /* "http" or "https" */
    const char *host;   /* lower case */
    const char *port;   /* the scheme's if none is given */
    const char *origin; /* scheme, host and any port but the default */
    const char *path;   /* still encoded; at least "/" */
    const char *query;  /* still encoded, or NULL */
    bool has_user_info;
};

/* False unless `text` is an absolute http or https URL. */
MUST_USE bool url_parse(struct arena *arena, const char *text, struct url *url);

/* Encodes all but unreserved characters, for one path segment, query value or form value. The
 * segments "." and ".." stay as they are: refuse those. */
const char *url_escape(struct arena *arena, const char *text);
/* NULL if the result would hold a control character. */
const char *url_unescape(struct arena *arena, const char *text);
