/* Each attribute is declared once. The tables feed the wire schema, validation, planning and the
 * reference pages. */
#pragma once

#include "base/diag.h"
#include "base/value.h"
#include "client/check.h"

enum type {
    TYPE_STRING,
    TYPE_NUMBER,
    TYPE_BOOL,
    TYPE_STRING_SET,
    TYPE_STRING_LIST,
    TYPE_NUMBER_SET,
    TYPE_STRING_MAP,
    TYPE_OBJECT_LIST, /* an attribute whose elements `block` describes */
    TYPE_BLOCK_LIST,  /* a repeatable block */
};

enum {
    ATTR_REQUIRED = 1 << 0,
    ATTR_OPTIONAL = 1 << 1,
    ATTR_COMPUTED = 1 << 2,
    ATTR_SENSITIVE = 1 << 3,
    ATTR_WRITE_ONLY = 1 << 4,
    ATTR_REPLACES = 1 << 5, /* when it changes or is unknown; read at the top level only */
};

/* Gets a known value that is not null, or each such element of a collection. Returns NULL, or whole
 * sentences on what is wrong. */
typedef const char *validator(struct arena *arena, const struct value *value);

struct attribute {
    const char *name;
    enum type type;
    unsigned flags;
    validator *validate;
    const struct block *block;
    const char *doc; /* Markdown, whole sentences */
};

struct block {
    const struct attribute *attributes; /* ended by one with no name */
    /* Optional: rules that span attributes. Runs once each of them is valid by itself. */
    void (*validate)(const struct value *block, const struct path *at, struct diags *diags);
    /* For a block that stands for a check. It validates the block too. */
    check_reader *read_check;
};

struct schema {
    const char *name;
    int64_t version; /* of the stored state */
    struct block block;
    const char *doc;
};

#define FOR_EACH_ATTRIBUTE(each, block)                                                            \
    for (const struct attribute *(each) = (block)->attributes; (each)->name; (each)++)

extern const struct schema provider_schema, wait_schema, wait_action_schema, time_sleep_schema;

/* Lets unknown values through, and refuses null elements in sets and lists. */
void schema_validate(const struct schema *schema, const struct value *config, struct diags *diags);

validator validate_duration, validate_timeout, validate_guid, validate_not_blank;

/* A duration that has passed validate_duration, or `default_ms` if it is null. */
int64_t schema_duration_ms(const struct value *config, const char *name, int64_t default_ms);
