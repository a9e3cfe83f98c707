/* The proxy variables, read as Go reads them, so that a request takes the same way as azurerm's. */
#pragma once

#include "client/url.h"

struct proxy {
    const char *url;        /* "" for none */
    long default_port;      /* 0 for libcurl's */
    const char *exceptions; /* NO_PROXY, in the form that libcurl takes */
};

struct proxy proxy_for(struct arena *arena, const struct url *url);
