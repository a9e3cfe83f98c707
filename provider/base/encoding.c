#include "base/encoding.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <string.h>

static const char guid_shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
#define GUID_LENGTH (sizeof guid_shape - 1)

const char *guid_parse(struct arena *arena, const char *text)
{
    char *guid = text_trim(arena, text);
    if (!guid)
        return NULL;
    if (strlen(guid) == GUID_LENGTH + 2 && guid[0] == '{' && guid[GUID_LENGTH + 1] == '}')
        (++guid)[GUID_LENGTH] = '\0';
    if (strlen(guid) != GUID_LENGTH)
        return NULL;
    for (size_t i = 0; i < GUID_LENGTH; i++)
        if (guid_shape[i] == '-' ? guid[i] != '-' : !isxdigit((unsigned char)guid[i]))
            return NULL;
    return text_lower(arena, guid);
}

const char *guid_random(struct arena *arena)
{
    unsigned char random[GUID_LENGTH];
    if (RAND_bytes(random, sizeof random) != 1)
        memory_exhausted("random numbers");
    char *guid = text_copy(arena, guid_shape);
    for (size_t i = 0; i < GUID_LENGTH; i++)
        if (guid[i] == 'x')
            guid[i] = "0123456789abcdef"[random[i] % 16];
    guid[14] = '4'; /* the version and variant of a random GUID */
    guid[19] = "89ab"[random[19] % 4];
    return guid;
}

static void replace_all(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text++ = to;
}

char *base64_encode(struct arena *arena, const void *bytes, size_t size,
                    enum base64_alphabet alphabet)
{
    char *text = arena_alloc(arena, (size + 2) / 3 * 4 + 1);
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
    text[strcspn(text, "=")] = '\0';
    if (alphabet == BASE64_URL) {
        replace_all(text, '+', '-');
        replace_all(text, '/', '_');
    }
    return text;
}

unsigned char *base64_decode(struct arena *arena, const char *text, size_t *size)
{
    /* OpenSSL wants whole groups of four in the standard alphabet. 'A' adds zero bits. */
    char *digits = arena_alloc(arena, strlen(text) + 4);
    size_t count = 0;
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            digits[count++] = *text;
    while (count > 0 && digits[count - 1] == '=')
        digits[--count] = '\0';
    if (count % 4 == 1 || count > INT_MAX - 4 || strchr(digits, '='))
        return NULL;
    replace_all(digits, '-', '+');
    replace_all(digits, '_', '/');
    *size = count / 4 * 3 + count % 4 * 3 / 4;
    while (count % 4 != 0)
        digits[count++] = 'A';

    unsigned char *bytes = arena_alloc(arena, count + 1);
    if (EVP_DecodeBlock(bytes, (unsigned char *)digits, (int)count) != (int)(count / 4 * 3))
        return NULL;
    bytes[*size] = '\0';
    return bytes;
}
