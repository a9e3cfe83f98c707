/* What a principal is looked up by. Nothing here does I/O. */
#pragma once

#include "base/value.h"
#include "client/arm_id.h"

enum key_kind {
    KEY_RESOURCE_ID,
    KEY_CLIENT_ID,
    KEY_PRINCIPAL_ID,
    KEY_USER_PRINCIPAL_NAME,
    KEY_DISPLAY_NAME,
    KEY_CALLER,
    KEY_KIND_COUNT,
};

/* The argument that gives each kind. */
extern const char *const key_names[KEY_KIND_COUNT];

enum { SERVICE_PRINCIPAL, USER_PRINCIPAL, GROUP_PRINCIPAL, PRINCIPAL_TYPE_COUNT };

struct principal_type {
    const char *name;       /* as a role assignment spells it */
    const char *collection; /* in Graph */
    const char *odata_type;
};

extern const struct principal_type principal_types[PRINCIPAL_TYPE_COUNT];

/* NULL if there is none of that name. */
const struct principal_type *principal_type_named(const char *name);

/* Its texts are cleaned, so that two spellings of one key differ in case at most. */
struct principal_key {
    enum key_kind kind;
    const char *text;                  /* NULL for the caller */
    const char *identity;              /* which of a resource's identities; NULL for the default */
    const struct principal_type *type; /* narrows a display name; NULL for any */
    struct arm_id resource;            /* for KEY_RESOURCE_ID */
};

struct key_problem {
    const char *attribute;
    const char *detail;
};

/* Whether `arguments` sets that key. An unknown value counts. */
bool principal_key_given(const struct value *arguments, enum key_kind kind);

/* The key's own argument must be known. */
MUST_USE bool principal_key_read(struct arena *arena, const struct value *arguments,
                                 enum key_kind kind, struct principal_key *key,
                                 struct key_problem *problem);

/* The arguments that an import ID stands for, with their `kind`. NULL if its form is unknown. */
struct value *principal_key_import(struct arena *arena, const char *id, enum key_kind *kind);

/* For messages, such as `client_id "..."`. */
const char *principal_key_describe(struct arena *arena, const struct principal_key *key);
