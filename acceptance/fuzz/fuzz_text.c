/* Durations, timestamps, GUIDs, base64 and text for messages. */
#include "acceptance/fuzz/fuzz.h"
#include "base/duration.h"
#include "base/encoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void check_duration(struct arena *arena, const char *text)
{
    int64_t duration_ms = -1;
    int64_t again_ms = -1;
    if (duration_parse(text, &duration_ms))
        return;
    REQUIRE(duration_ms >= 0 && duration_ms <= INT64_MAX / 1000000);
    REQUIRE(!duration_parse(text_format(arena, "%" PRId64 "ms", duration_ms), &again_ms));
    REQUIRE(again_ms == duration_ms);
    REQUIRE(!duration_parse(duration_format(arena, duration_ms), &again_ms));
    REQUIRE(again_ms <= duration_ms && duration_ms - again_ms <= duration_ms / 10);
}

/* The C library is the judge. */
static void check_timestamp(const char *text)
{
    int64_t unix_ms = 0;
    if (!timestamp_parse(text, &unix_ms))
        return;
    struct tm fields = {0};
    const char *zone = strptime(text, "%Y-%m-%dT%H:%M:%S", &fields);
    REQUIRE(zone && strptime(zone + strspn(zone, ".0123456789"), "%z", &fields));
    int64_t offset_s = fields.tm_gmtoff;
    int64_t fraction_ms = unix_ms - SECONDS(timegm(&fields) - offset_s);
    REQUIRE(fraction_ms >= 0 && fraction_ms <= 1000);
}

static void check_base64(struct arena *arena, const uint8_t *bytes, size_t size)
{
    for (enum base64_alphabet alphabet = BASE64_STANDARD; alphabet <= BASE64_URL; alphabet++) {
        size_t decoded_size = 0;
        const unsigned char *decoded =
            base64_decode(arena, base64_encode(arena, bytes, size, alphabet), &decoded_size);
        REQUIRE(decoded && decoded_size == size && memcmp(decoded, bytes, size) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_copy_bytes(&arena, bytes, size);
    check_duration(&arena, text);
    check_timestamp(text);
    check_base64(&arena, bytes, size);

    size_t decoded_size = 0;
    const unsigned char *decoded = base64_decode(&arena, text, &decoded_size);
    REQUIRE(!decoded || (decoded_size <= size && decoded[decoded_size] == '\0'));

    const char *guid = guid_parse(&arena, text);
    REQUIRE(!guid || (strlen(guid) == 36 && text_contains_fold(text, guid)));

    const char *trimmed = text_trim(&arena, text);
    REQUIRE(strstr(text, trimmed) && text_equal(trimmed, text_trim(&arena, trimmed)));

    const char *printable = text_printable(&arena, text, 20);
    REQUIRE(strlen(printable) <= 20 + 3 + strlen("...") && fuzz_is_one_line(&arena, printable));
    return 0;
}
