/* One object in Microsoft Graph. */
#pragma once

#include "client/checks/kind.h"

/* `collection` is a path below /v1.0, such as "groups". */
struct id_check *directory_object_new(struct arena *arena, const char *collection, const char *id);
/* The object of `collection` that has this client ID. */
struct id_check *directory_client_new(struct arena *arena, const char *collection,
                                      const char *client_id);

/* One request. A "yes" is the very object that was asked for. */
struct azure_reply directory_object_read(struct probe *probe, const char *collection,
                                         const char *id);
struct azure_reply directory_client_read(struct probe *probe, const char *collection,
                                         const char *client_id);
