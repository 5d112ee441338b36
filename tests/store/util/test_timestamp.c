#include "tests/support/support.h"

#include "store/util/timestamp.h"

#include <time.h>

static void use_zone(const char *zone)
{
    setenv("TZ", zone, 1);
    tzset();
}

static const char *bound(const char *text, const char *now, enum time_edge edge)
{
    int64_t ms;
    return time_parse_bound(text, time_parse(now), edge, &ms) ? format("%s", time_iso(ms).text) : "refused";
}

static void every_spelling_is_one_instant(void **state)
{
    (void)state;
    static const char *const SPELLINGS[] = {
        "2026-12-25T09:00:00.000Z", "2026-12-25 09:00:00", "2026-12-25T18:00+09:00", "2026-12-25t04:00:00.0000001-0500",
        "2026/12/25 9:00 UTC",      "1798189200",          "1798189200000",          "1798189200000000",
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        assert_int_equal(time_parse(SPELLINGS[i]), INT64_C(1798189200000));
    assert_string_equal(time_iso(time_parse("2028-02-29T23:59:59.999Z")).text, "2028-02-29T23:59:59.999Z");
}

static void what_is_no_time_is_unknown(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {"", "soon", "2026-02-29", "2026-13-01", "12/25/2026", "2026-12-25T25:00", "7"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_int_equal(time_parse(TEXTS[i]), 0);
}

static void days_are_local(void **state)
{
    (void)state;
    use_zone("KST-9");
    assert_string_equal(bound("today", "2026-12-24T23:00Z", TIME_START), "2026-12-24T15:00:00.000Z");
    assert_string_equal(bound("yesterday", "2026-12-24T23:00Z", TIME_END), "2026-12-24T15:00:00.000Z");
    assert_string_equal(bound("2026-12-01", TEST_NOW, TIME_END), "2026-12-01T15:00:00.000Z");
    assert_string_equal(bound("monday", TEST_NOW, TIME_START), "2026-12-20T15:00:00.000Z");
    assert_string_equal(bound("2w", TEST_NOW, TIME_START), "2026-12-11T12:00:00.000Z");
    assert_string_equal(bound("2x", TEST_NOW, TIME_START), "refused");
}

static void weeks_and_months_are_local_and_whole(void **state)
{
    (void)state;
    use_zone("KST-9");
    static const char *const CASES[][3] = {
        {"this-week", "2026-12-20", "2026-12-27"},  {"last-week", "2026-12-13", "2026-12-20"},
        {"this-month", "2026-11-30", "2026-12-31"}, {"Last month", "2026-10-31", "2026-11-30"},
        {"2026-02", "2026-01-31", "2026-02-28"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(bound(CASES[i][0], TEST_NOW, TIME_START), format("%sT15:00:00.000Z", CASES[i][1]));
        assert_string_equal(bound(CASES[i][0], TEST_NOW, TIME_END), format("%sT15:00:00.000Z", CASES[i][2]));
    }
    assert_string_equal(bound("last-month", "2027-01-31T01:00Z", TIME_START), "2026-11-30T15:00:00.000Z");
    assert_string_equal(bound("this-week", "2026-12-27T01:00Z", TIME_START), "2026-12-20T15:00:00.000Z");
    assert_string_equal(bound("1mo", TEST_NOW, TIME_START), "2026-11-25T12:00:00.000Z");
    assert_string_equal(bound("1m", TEST_NOW, TIME_START), "2026-12-25T11:59:00.000Z");
    for (const char *const *text = ARGS("2026-13", "2026-0", "2026-11-", "this", "last-", "next-week"); *text; text++)
        assert_string_equal(bound(*text, TEST_NOW, TIME_START), "refused");
}

static void a_day_may_have_23_or_25_hours(void **state)
{
    (void)state;
    use_zone("EST5EDT,M3.2.0,M11.1.0");
    int64_t spring = time_parse("2026-03-08T17:00Z"), autumn = time_parse("2026-11-01T17:00Z");
    assert_int_equal(time_local_day(spring, 1) - time_local_day(spring, 0), 23 * HOUR_MS);
    assert_int_equal(time_local_day(autumn, 1) - time_local_day(autumn, 0), 25 * HOUR_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_spelling_is_one_instant),
        HOME_TEST(what_is_no_time_is_unknown),
        HOME_TEST(days_are_local),
        HOME_TEST(weeks_and_months_are_local_and_whole),
        HOME_TEST(a_day_may_have_23_or_25_hours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
