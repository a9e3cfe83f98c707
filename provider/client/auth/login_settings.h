/* What several login methods share, gathered from arguments, variables and files. */
#pragma once

#include "client/probe.h"

struct login_settings {
    const char *tenant_id, *client_id, *client_secret, *oidc_token; /* any may be NULL */
    bool use_oidc; /* AKS workload identity implies it */
    bool use_msi, use_cli;
};

/* A value and a file that differ are an error, unless `files_may_have_rotated`. */
MUST_USE struct finding login_settings_read(struct probe *probe, bool files_may_have_rotated,
                                            struct login_settings *login);

/* The configured tenant alone, or NULL. Reads no file. */
MUST_USE struct finding login_settings_tenant(struct probe *probe, const char **tenant_id);

/* The bytes of the file that the setting `name` points to, followed by a NUL. */
MUST_USE struct finding login_settings_file(struct arena *arena, const char *name, const char *path,
                                            const char **bytes, size_t *size);

/* A "never" for a fault in the settings. */
PRINTF_LIKE(2) struct finding login_misconfigured(struct arena *arena, const char *advice, ...);
