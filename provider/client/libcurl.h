#pragma once

#include <curl/curl.h>

/* Call before anything else in libcurl. Only the first call does work. */
void libcurl_init(void);
