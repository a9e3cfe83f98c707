/* NUL-terminated UTF-8 text. Case is folded for ASCII only, as Azure's IDs need. The predicates
 * take NULL, which matches nothing. */
#pragma once

#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct text_list {
    const char **items;
    size_t count;
};

/* NULL stays NULL. */
char *text_copy(struct arena *arena, const char *text);
char *text_copy_bytes(struct arena *arena, const void *bytes, size_t size);
PRINTF_LIKE(2) char *text_format(struct arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *text_vformat(struct arena *arena, const char *format,
                                                         va_list arguments);

/* Without surrounding white space, line ends or a byte order mark. NULL stays NULL. */
char *text_trim(struct arena *arena, const char *text);
char *text_lower(struct arena *arena, const char *text);

/* Outside text made fit for one line of a message: control characters and broken UTF-8 become
 * '?', and what is past `limit` bytes becomes "...". */
char *text_printable(struct arena *arena, const char *text, size_t limit);

bool text_is_empty(const char *text); /* true for NULL */
bool text_equal(const char *left, const char *right);
bool text_same(const char *left, const char *right); /* equal, or both NULL */
bool text_equal_fold(const char *left, const char *right);
bool text_same_fold(const char *left, const char *right);
bool text_starts_fold(const char *text, const char *prefix);
bool text_ends_fold(const char *text, const char *suffix);
bool text_contains_fold(const char *text, const char *part);

/* Borrows `item`. */
void text_list_add(struct arena *arena, struct text_list *list, const char *item);
/* Keeps empty parts. */
struct text_list text_split(struct arena *arena, const char *text, char separator);
char *text_join(struct arena *arena, struct text_list list, const char *separator);
char *text_replace(struct arena *arena, const char *text, char unwanted, const char *replacement);
