#include "acceptance/unit/draw.h"
#include "base/duration.h"
#include "base/encoding.h"
#include "base/json.h"

#include <string.h>

static int64_t parsed_ms(const char *text)
{
    int64_t duration_ms = -1;
    return duration_parse(text, &duration_ms) ? -1 : duration_ms;
}

static void a_duration_is_the_sum_of_its_parts_in_any_spelling(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"ms", 1}, {"s", 1000}, {"S", 1000}, {"m", 60000}, {" h", 3600000}};
    for (int round = 0; round < 5000; round++) {
        SCOPED_ARENA(arena);
        const char *text = draw(2) ? " " : "";
        int64_t sum_ms = 0;
        for (size_t part = draw(4) + 1; part > 0; part--) {
            size_t unit = draw(ARRAY_LENGTH(units));
            int whole = (int)draw(1000);
            int thousandths = units[unit].ms > 1 ? (int)draw(1000) : 0;
            text = text_format(&arena, "%s%d.%03d%s%s", text, whole, thousandths, units[unit].name,
                               draw(2) ? " " : "");
            sum_ms += whole * units[unit].ms + thousandths * units[unit].ms / 1000;
        }
        assert_int_equal(parsed_ms(text), sum_ms);
    }
}

static void what_is_no_duration_is_refused(void **state)
{
    (void)state;
    static const char *const wrong[] = {"",     "30",   "s",    "-1s",  "1d",      "1e3s",
                                        "1,5s", "0x1s", "1m30", "infs", "2562048h"};
    for (size_t i = 0; i < ARRAY_LENGTH(wrong); i++)
        assert_int_equal(parsed_ms(wrong[i]), -1);
    assert_int_equal(parsed_ms("0"), 0);
    assert_int_equal(parsed_ms("1ns"), 1);
    assert_int_equal(parsed_ms("2562047h"), INT64_C(2562047) * 3600000);
}

static void durations_are_shown_as_people_read_them(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    assert_string_equal(duration_format(&arena, 450), "450ms");
    assert_string_equal(duration_format(&arena, 12399), "12.3s");
    assert_string_equal(duration_format(&arena, SECONDS(59)), "59s");
    assert_string_equal(duration_format(&arena, SECONDS(245)), "4m05s");
    assert_string_equal(duration_format(&arena, MINUTES(61)), "1h01m");
}

static void timestamps_honour_their_zone_and_the_calendar(void **state)
{
    (void)state;
    int64_t unix_ms = 0;
    assert_true(timestamp_parse("2024-02-29T00:00:01.2509999Z", &unix_ms));
    assert_int_equal(unix_ms, 1709164801250);
    assert_true(timestamp_parse("2024-02-29T05:30:00+05:30", &unix_ms));
    assert_int_equal(unix_ms, 1709164800000);
    assert_false(timestamp_parse("2023-02-29T00:00:00Z", &unix_ms));
    assert_false(timestamp_parse("2024-02-29T00:00:00", &unix_ms));
    assert_false(timestamp_parse(NULL, &unix_ms));
}

static void pasted_text_is_trimmed_and_outside_text_made_harmless(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    assert_string_equal(text_trim(&arena, "\xef\xbb\xbf \ta b\xc2\xa0\r\n"), "a b");
    assert_string_equal(text_trim(&arena, " \xe2\x80\x8b "), "");
    assert_string_equal(text_printable(&arena, "a\n\x1b[2J\xc2\x9b\xff\xc3\xa9", 80),
                        "a??[2J??\xc3\xa9");
    assert_string_equal(text_printable(&arena, "a\xc3\xa9z", 2), "a\xc3\xa9...");
    assert_string_equal(text_replace(&arena, "/a//b/", '/', "+"), "+a++b+");
    assert_false(text_equal(NULL, NULL) || text_ends_fold("b", "ab"));
}

static void guids_and_base64_have_one_meaning(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    assert_string_equal(guid_parse(&arena, " {0F8FAD5B-D9CB-469F-A165-70867728950E}\n"),
                        "0f8fad5b-d9cb-469f-a165-70867728950e");
    assert_null(guid_parse(&arena, "{0f8fad5b-d9cb-469f-a165-70867728950e"));
    assert_string_not_equal(guid_random(&arena), guid_random(&arena));

    size_t size = 0;
    assert_string_equal(base64_encode(&arena, "\xfb\xff", 2, BASE64_URL), "-_8");
    assert_string_equal((char *)base64_decode(&arena, "+/\r\n8=", &size), "\xfb\xff");
    assert_null(base64_decode(&arena, "a=bc", &size));
    assert_null(base64_decode(&arena, "ab!c", &size));
}

static bool is_json(const char *text)
{
    SCOPED_ARENA(arena);
    return json_parse(&arena, text, strlen(text)) != NULL;
}

static void json_is_one_whole_value_within_its_depth(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    const char *nested = "\"[[[\\\"[[[\"";
    for (int depth = 0; depth < JSON_MAX_DEPTH; depth++)
        nested = text_format(&arena, "[%s]", nested);
    assert_true(is_json(nested));
    assert_false(is_json(text_format(&arena, "[%s]", nested)));
    assert_true(is_json("\xef\xbb\xbf{\"a\":1}\r\n"));
    assert_false(is_json("{}{}") || is_json("{\"a\":") || is_json(""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_duration_is_the_sum_of_its_parts_in_any_spelling),
        cmocka_unit_test(what_is_no_duration_is_refused),
        cmocka_unit_test(durations_are_shown_as_people_read_them),
        cmocka_unit_test(timestamps_honour_their_zone_and_the_calendar),
        cmocka_unit_test(pasted_text_is_trimmed_and_outside_text_made_harmless),
        cmocka_unit_test(guids_and_base64_have_one_meaning),
        cmocka_unit_test(json_is_one_whole_value_within_its_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
