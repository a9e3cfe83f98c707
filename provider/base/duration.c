#include "base/duration.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <openssl/asn1.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

/* Go's own ceiling, about 292 years. Sums of such durations cannot overflow. */
#define LONGEST_MS (INT64_MAX / 1000000)

static const struct {
    const char *name;
    double ms;
} units[] = {
    {"ns", 1e-6}, {"us", 1e-3}, {"\xc2\xb5s", 1e-3}, {"\xce\xbcs", 1e-3},
    {"ms", 1},    {"s", 1e3},   {"m", 60e3},         {"h", 3600e3},
};

/* Reads "12", "1.5" or ".5", and none of the other forms that strtod would take. */
static bool read_decimal(const char **text, double *number)
{
    const char *start = *text;
    size_t whole = strspn(start, DIGITS);
    bool has_point = start[whole] == '.';
    size_t fraction = has_point ? strspn(start + whole + 1, DIGITS) : 0;
    char *end = NULL;
    *number = strtod(start, &end);
    *text = start + whole + has_point + fraction;
    return whole + fraction > 0 && end == *text;
}

static bool read_unit(const char **text, double *ms)
{
    size_t length = strcspn(*text, DIGITS SPACES ".");
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        if (strlen(units[i].name) == length && text_starts_fold(*text, units[i].name)) {
            *text += length;
            *ms = units[i].ms;
            return true;
        }
    }
    return false;
}

const char *duration_parse(const char *text, int64_t *duration_ms)
{
    SCOPED_ARENA(scratch);
    const char *rest = text_trim(&scratch, text);
    if (*rest == '-')
        return "it is negative";
    rest += *rest == '+';
    if (!*rest)
        return "it is empty";

    double total_ms = 0;
    for (bool is_zero = text_equal(rest, "0"); *rest && !is_zero; rest += strspn(rest, SPACES)) {
        double number = 0;
        double unit_ms = 0;
        if (!read_decimal(&rest, &number))
            return "a number is missing";
        rest += strspn(rest, SPACES);
        if (!read_unit(&rest, &unit_ms))
            return *rest ? "its unit is not ms, s, m or h" : "a unit is missing";
        total_ms += number * unit_ms;
    }
    if (total_ms > (double)LONGEST_MS)
        return "it is longer than 292 years";
    /* Without the allowance, binary rounding would make 1.1s into 1101 ms. */
    *duration_ms = (int64_t)ceil(total_ms * (1 - 1e-15));
    return NULL;
}

const char *duration_format(struct arena *arena, int64_t duration_ms)
{
    int64_t seconds = duration_ms / 1000;
    if (duration_ms < SECONDS(1))
        return text_format(arena, "%" PRId64 "ms", duration_ms);
    if (duration_ms < MINUTES(1) && duration_ms % 1000 >= 100)
        return text_format(arena, "%" PRId64 ".%" PRId64 "s", seconds, duration_ms % 1000 / 100);
    if (duration_ms < MINUTES(1))
        return text_format(arena, "%" PRId64 "s", seconds);
    if (duration_ms < MINUTES(60))
        return text_format(arena, "%" PRId64 "m%02" PRId64 "s", seconds / 60, seconds % 60);
    return text_format(arena, "%" PRId64 "h%02" PRId64 "m", seconds / 3600, seconds / 60 % 60);
}

static bool has_shape(const char *text, const char *shape)
{
    for (; *shape; shape++, text++)
        if (*shape == '0' ? strspn(text, DIGITS) == 0 : *text != *shape)
            return false;
    return true;
}

bool timestamp_parse(const char *text, int64_t *unix_ms)
{
    static const char shape[] = "0000-00-00T00:00:00";
    if (!text || !has_shape(text, shape))
        return false;
    const char *zone = text + strlen(shape);
    double fraction = 0;
    if (*zone == '.' && !read_decimal(&zone, &fraction))
        return false;
    bool has_offset = strlen(zone) == strlen("+00:00") && has_shape(zone + 1, "00:00");
    if (!has_offset && !text_equal(zone, "Z"))
        return false;

    /* OpenSSL has the only portable calendar here. It reads the same digits without separators. */
    SCOPED_ARENA(scratch);
    const char *compact =
        text_format(&scratch, "%.4s%.2s%.2s%.2s%.2s%.2s%.3s%s", text, text + 5, text + 8, text + 11,
                    text + 14, text + 17, zone, has_offset ? zone + 4 : "");
    ASN1_TIME *time = ASN1_GENERALIZEDTIME_new();
    ASN1_TIME *epoch = ASN1_TIME_set(NULL, 0);
    int days = 0;
    int seconds = 0;
    bool valid = time && epoch && ASN1_GENERALIZEDTIME_set_string(time, compact) &&
                 ASN1_TIME_diff(&days, &seconds, epoch, time);
    ASN1_TIME_free(time);
    ASN1_TIME_free(epoch);
    *unix_ms = MINUTES(24 * 60) * days + SECONDS(seconds) + (int64_t)(fraction * 1000 + 1e-6);
    return valid;
}

const char *timestamp_now(struct arena *arena)
{
    time_t now = time(NULL);
    struct tm utc = {0};
    OPENSSL_gmtime(&now, &utc);
    return text_format(arena, "%04d-%02d-%02dT%02d:%02d:%02dZ", utc.tm_year + 1900, utc.tm_mon + 1,
                       utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec);
}
