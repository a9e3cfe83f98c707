/* The managed identity of a virtual machine, App Service or Container Apps. */
#pragma once

#include "client/http.h"

/* Any may be NULL. */
struct managed_identity_settings {
    const char *endpoint, *api_version, *client_id;
    const char *app_service_endpoint, *app_service_header;
};

/* Sends nothing. */
struct http_request managed_identity_request(struct arena *arena,
                                             const struct managed_identity_settings *settings,
                                             const char *resource);
