/* What the kinds of ID have in common. A kind is one file, which exports an `id_kind`, and one row
 * in the table of ids.c. */
#pragma once

#include "client/arm_id.h"
#include "client/azure.h"
#include "client/check.h"

/* An ID as the user gave it, without surrounding spaces. */
struct id_text {
    const char *text;
    struct text_list parts;   /* between slashes, with none for a first or last one */
    const struct arm_id *arm; /* NULL unless it is a Resource Manager ID */
};

/* A kind embeds this as its first member. `check` waits until the object is usable. */
struct id_check {
    struct check check;
    /* Reads the object's record and no more. After a "yes", `json` is that record. */
    struct azure_reply (*read)(struct probe *probe, const struct id_check *check);
    /* Optional: takes the place of `read` when absence is wanted. */
    struct azure_reply (*read_trace)(struct probe *probe, const struct id_check *check);
    bool has_no_record; /* `read` shows access only */
    /* Top-level fields that the reader of the record needs, where a service omits some. */
    struct text_list fields;
};

/* NULL if `id` has another form; NULL with a `problem` if it has this form and is wrong. */
typedef struct id_check *id_kind(struct arena *arena, const struct id_text *id,
                                 const char **problem);

id_kind access_policy_kind, app_config_kind, arm_resource_kind, bare_guid_kind, credential_kind,
    directory_object_kind, identity_kind, membership_kind, registry_kind, role_assignment_kind,
    role_definition_kind, storage_kind, vault_kind;

/* As check_from_id. */
struct id_check *id_check_new(struct arena *arena, const char *text, const char **problem);

/* An `observe` for kinds that are usable once they can be read. */
struct observation id_observe_record(struct probe *probe, const struct check *check);

/* Narrows a "yes" to the item of `list` whose `field` is `value`, ignoring case. A sound list
 * without it is `missing`, described by `what`; anything else is no answer. */
void reply_pick(struct azure_reply *reply, const cJSON *list, const char *field, const char *value,
                const char *what);

/* Makes `reply` say that the service has no such thing. */
void reply_set_missing(struct azure_reply *reply, const char *what);
/* Turns a "yes" that has the wrong shape into no answer. */
void reply_require(struct azure_reply *reply, bool well_formed);
bool is_object_list(const cJSON *json);
/* Words what a `missing` reply means for this kind. */
void reply_explain_missing(struct azure_reply *reply, const char *what, const char *advice);

/* The service itself refused the caller, which says nothing about the object. */
bool reply_is_forbidden(const struct azure_reply *reply);
