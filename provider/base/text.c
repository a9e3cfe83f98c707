#include "base/text.h"

#include <ctype.h>
#include <openssl/asn1.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

char *text_copy(struct arena *arena, const char *text)
{
    return text ? text_copy_bytes(arena, text, strlen(text)) : NULL;
}

char *text_copy_bytes(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *text_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0)
        memory_exhausted("room for a message");
    char *text = arena_alloc(arena, (size_t)length + 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *text_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

/* Beside ASCII's: the byte order mark, and the no-break and zero-width spaces of copied web text.
 */
static const char *const blanks[] = {" ",        "\t",          "\r", "\n", "\xef\xbb\xbf",
                                     "\xc2\xa0", "\xe2\x80\x8b"};

char *text_trim(struct arena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text);
    for (size_t before = size + 1; size < before;) {
        before = size;
        for (size_t i = 0; i < ARRAY_LENGTH(blanks); i++) {
            size_t width = strlen(blanks[i]);
            if (size >= width && memcmp(text, blanks[i], width) == 0) {
                text += width;
                size -= width;
            }
            if (size >= width && memcmp(text + size - width, blanks[i], width) == 0)
                size -= width;
        }
    }
    return text_copy_bytes(arena, text, size);
}

char *text_lower(struct arena *arena, const char *text)
{
    char *lower = text_copy(arena, text);
    for (char *each = lower; each && *each; each++)
        *each = (char)tolower((unsigned char)*each);
    return lower;
}

char *text_printable(struct arena *arena, const char *text, size_t limit)
{
    enum { LONGEST_CHARACTER = 4 };
    size_t size = strnlen(text, limit + LONGEST_CHARACTER);
    char *printable = arena_alloc(arena, size + sizeof "...");
    size_t read = 0;
    size_t written = 0;
    while (read < size && read < limit) {
        unsigned long code = 0;
        int width = UTF8_getc((const unsigned char *)text + read, (int)(size - read), &code);
        bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
        if (width <= 0 || is_control) {
            printable[written++] = '?';
        } else {
            memcpy(printable + written, text + read, (size_t)width);
            written += (size_t)width;
        }
        read += width > 0 ? (size_t)width : 1;
    }
    if (read < size)
        memcpy(printable + written, "...", sizeof "...");
    return printable;
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

bool text_equal(const char *left, const char *right)
{
    return left && right && strcmp(left, right) == 0;
}

bool text_same(const char *left, const char *right)
{
    return left == right || text_equal(left, right);
}

bool text_equal_fold(const char *left, const char *right)
{
    return left && right && strcasecmp(left, right) == 0;
}

bool text_same_fold(const char *left, const char *right)
{
    return left == right || text_equal_fold(left, right);
}

bool text_starts_fold(const char *text, const char *prefix)
{
    return text && prefix && strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_fold(const char *text, const char *suffix)
{
    return text && suffix && strlen(text) >= strlen(suffix) &&
           text_equal_fold(text + strlen(text) - strlen(suffix), suffix);
}

bool text_contains_fold(const char *text, const char *part)
{
    for (; !text_is_empty(text); text++)
        if (text_starts_fold(text, part))
            return true;
    return false;
}

void text_list_add(struct arena *arena, struct text_list *list, const char *item)
{
    list->items = arena_grow(arena, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = item;
}

struct text_list text_split(struct arena *arena, const char *text, char separator)
{
    struct text_list parts = {0};
    for (char *part = text_copy(arena, text); part;) {
        text_list_add(arena, &parts, part);
        part = strchr(part, separator);
        if (part)
            *part++ = '\0';
    }
    return parts;
}

char *text_join(struct arena *arena, struct text_list list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list.count; i++)
        size += strlen(list.items[i]) + strlen(separator);
    char *joined = arena_alloc(arena, size);
    for (size_t i = 0, used = 0; i < list.count; i++)
        used +=
            (size_t)snprintf(joined + used, size - used, "%s%s", i ? separator : "", list.items[i]);
    return joined;
}

char *text_replace(struct arena *arena, const char *text, char unwanted, const char *replacement)
{
    return text_join(arena, text_split(arena, text, unwanted), replacement);
}
