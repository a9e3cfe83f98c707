/* Terraform's values, free of any wire format. Null, unknown and known are three states. No
 * function here takes or returns a NULL value pointer. */
#pragma once

#include "base/text.h"

enum value_kind {
    VALUE_NULL,
    VALUE_UNKNOWN,
    VALUE_STRING,
    VALUE_NUMBER,
    VALUE_BOOL,
    VALUE_LIST, /* sets too */
    VALUE_MAP,  /* objects too */
};

struct value_item {
    const char *key; /* NULL in a list */
    const struct value *value;
};

struct value {
    enum value_kind kind;
    bool boolean;
    double number;
    const char *string; /* NULL unless the kind is VALUE_STRING */
    struct value_item *items;
    size_t count; /* 0 unless a list or a map */
};

extern const struct value value_null, value_unknown;

/* Borrows `text`; NULL gives null. */
const struct value *value_string(struct arena *arena, const char *text);
const struct value *value_number(struct arena *arena, double number);
const struct value *value_bool(bool boolean);
struct value *value_list(struct arena *arena);
struct value *value_map(struct arena *arena);

/* `key` is NULL for a list, and must be new to a map. Both borrow their arguments. */
void value_add(struct arena *arena, struct value *collection, const char *key,
               const struct value *item);
/* Adds or replaces. */
void value_put(struct arena *arena, struct value *map, const char *key, const struct value *item);

/* A deep copy, which may be changed. */
struct value *value_copy(struct arena *arena, const struct value *value);

/* Null if there is no such key; unknown if the map is. */
const struct value *value_get(const struct value *map, const char *key);
/* NULL unless the key holds a known string. */
const char *value_text(const struct value *map, const char *key);
/* The known strings of the list under `key`. */
struct text_list value_texts(struct arena *arena, const struct value *map, const char *key);

/* Not null: an unknown value counts as set. */
bool value_is_set(const struct value *value);
/* Null, or a collection with nothing in it. */
bool value_is_empty(const struct value *value);
/* Nothing in it, at any depth, is unknown. */
bool value_is_known(const struct value *value);
/* An unknown value equals nothing. Order matters; Terraform sends sets and maps sorted. */
bool value_equal(const struct value *left, const struct value *right);
