/* Where a cloud's services are. */
#pragma once

#include "client/probe.h"

struct cloud {
    const char *name;
    /* Base URLs, with no final slash. Graph's and ARM's are their token resources too. */
    const char *login, *graph, *arm;
    /* Host suffixes, with no first dot. NULL where a metadata host names none. */
    const char *vault_suffix, *storage_suffix, *registry_suffix, *app_config_suffix;
    const char *app_config_resource;
};

/* The built-in clouds, ended by one with no name. */
extern const struct cloud known_clouds[];

/* By any of its names for `environment`, or NULL. */
const struct cloud *cloud_named(const char *environment);

/* The configured cloud, which lives as long as the client. Asks the metadata host once. */
MUST_USE struct finding cloud_get(struct probe *probe, const struct cloud **cloud);
