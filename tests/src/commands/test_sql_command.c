#include "store/query/sql/sql_table.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "tests/support/support.h"

#include <string.h>

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void prints_a_markdown_table(void **state)
{
    (void)state;
    assert_string_equal(
        daybook_ok("sql",
                   "SELECT 'a|b' AS \"x|y\", 'c\\|' || char(13, 10) || 'd' AS t, NULL AS n, 1.5 AS r, x'00ff' AS b"),
        "| x\\|y | t | n | r | b |\n"
        "| --- | --- | --- | --- | --- |\n"
        "| a\\|b | c\\\\\\|\\nd | NULL | 1.5 | 00FF |\n"
        "\n1 row from the local index.\n");
    assert_lacks(daybook_ok("sql", "SELECT char(27) || '[2J', CAST(x'9b' AS TEXT)"), "\x1b");
    assert_contains(daybook_ok("sql", "SELECT id FROM sessions"), "| id |\n| --- |\n\n0 rows");
    assert_contains(daybook_ok("sql", "-- a note\nSELECT 7"), "| 7 |");
}

static void cuts_at_a_hundred_rows_and_says_so(void **state)
{
    (void)state;
    const char *table = daybook_ok("sql", ENDLESS "SELECT i FROM n");
    assert_contains(table, "| 100 |\n\n100 rows");
    assert_contains(table, "Truncated: further rows");
    assert_lacks(daybook_ok("sql", ENDLESS "SELECT i FROM n LIMIT 100"), "Truncated");
}

static void long_cells_share_what_short_ones_leave(void **state)
{
    (void)state;
    const char *table =
        daybook_ok("sql", ENDLESS "SELECT 'row ' || i, replace(hex(zeroblob(500)), '0', '界') FROM n LIMIT 100");
    assert_in_range(text_characters(table), 29000, 30000);
    assert_contains(table, "| row 100 | 界界");
    assert_int_equal(occurrences(table, ELLIPSIS " |\n"), 100);
    assert_contains(table, "Truncated: 100 cells");
    assert_in_range(text_characters(daybook_ok("sql", "SELECT hex(zeroblob(2000000))")), 29000, 30000);
}

static void a_very_wide_table_loses_rows_and_stays_a_table(void **state)
{
    (void)state;
    struct buf text = {0};
    buf_puts(&text, ENDLESS "SELECT i");
    buf_repeat(&text, ", 'some text of a fair length'", 1999);
    buf_puts(&text, " FROM n LIMIT 3");
    const char *table = succeed(run_daybook(NULL, arena_take(test_arena(), &text), ARGS("sql", "-")));
    assert_in_range(text_characters(table), 1, 30000);
    assert_int_equal(occurrences(table, "|"), 3 * 2001);
    assert_contains(table, "further rows");
}

static void columns_line_up_where_they_fit(void **state)
{
    (void)state;
    refresh();
    text_use_utf8();
    struct sql_table table;
    assert_true(
        sql_table_fetch(&(struct sql_request){"SELECT '登录' AS name, 5 AS count", .most_rows = 1}, &table, NULL));
    struct buf wide = {0}, narrow = {0};
    sql_table_markdown(&table, 16, &wide);
    sql_table_markdown(&table, 15, &narrow);
    assert_contains(arena_take(test_arena(), &wide), "| name | count |\n| ---- | ----- |\n| 登录 |     5 |\n");
    assert_contains(arena_take(test_arena(), &narrow), "| 登录 | 5 |\n");
    sql_table_release(&table);
}

static void json_and_csv_are_whole_and_exact(void **state)
{
    (void)state;
    assert_int_equal(cJSON_GetArraySize(daybook_json("sql", "--json", ENDLESS "SELECT i FROM n LIMIT 5000")), 5000);
    assert_int_equal(strlen(json_text(daybook_json("sql", "--json", "SELECT hex(zeroblob(100000)) t")->child, "t")),
                     200000);
    const char *row =
        daybook_ok("sql", "--json", "SELECT 9007199254740993 a, 0.1 + 0.2 a, NULL a, 'x' || char(0) || 'y' z");
    assert_contains(row, quoted("{'a':9007199254740993,'a:1':0.30000000000000004,'a:2':null,'z':'x\uFFFDy'}"));
    assert_int_equal(cJSON_GetArraySize(daybook_json("sql", "--json", "SELECT * FROM turns")), 0);
    const char *csv = daybook_ok("sql", "--csv", "SELECT '=1+1' AS f, -2 AS n, 'a,b' AS t");
    assert_contains(csv, "f,n,t");
    assert_contains(csv, "\"'=1+1\",-2,\"a,b\"");
}

static void a_reader_that_leaves_ends_the_query(void **state)
{
    (void)state;
    const char *script = "\"$0\" sql --csv '" ENDLESS "SELECT i FROM n' | head -n 2";
    struct run run = run_program(NULL, NULL, ARGS("sh", "-c", script, process_self()));
    assert_contains(run.out, "\n1");
    assert_string_equal(run.errors, "");
}

static void now_is_the_programs_clock_and_compares_to_the_second(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    setenv("DAYBOOK_NOW", sql("SELECT max(updated_at) FROM sessions"), 1);
    assert_contains(daybook_ok("sql", "SELECT count(*) FROM sessions WHERE updated_at >= datetime('now', '+1 second')"),
                    "| 0 |");
    assert_lacks(daybook_ok("sql", "SELECT count(*) FROM sessions WHERE updated_at >= datetime('now')"), "| 0 |");
}

static void assert_fails(struct run run, int status, const char *message)
{
    assert_contains(run.errors, message);
    assert_int_equal(run.status, status);
    assert_string_equal(run.out, "");
}

static void exit_codes_tell_a_refusal_from_a_failure(void **state)
{
    (void)state;
    assert_fails(daybook("sql", "DELETE FROM turns"), 2, "refused");
    assert_fails(daybook("sql", "--json", "SELECT load_extension('x')"), 2, "refused");
    assert_fails(daybook("sql", "--json", "SELECT nope FROM turns"), 1, "no such column");
    assert_fails(daybook("sql", "--csv", "SELECT json('{')"), 1, "malformed JSON");
    assert_contains(succeed(run_daybook(NULL, format("SELECT 42%*s", SQL_TEXT_LIMIT - 9, ""), ARGS("sql", "-"))),
                    "| 42 |");
    assert_fails(run_daybook(NULL, format("SELECT 42%*s", SQL_TEXT_LIMIT - 8, ""), ARGS("sql", "-")), 2, "100 KB");
}

static void memory_is_limited(void **state)
{
    (void)state;
    assert_fails(daybook("sql", "SELECT zeroblob(1000000000)"), 1, "256 MB");
    assert_fails(daybook("sql", "--json", "SELECT zeroblob(200000000)"), 1, "256 MB");
    assert_fails(daybook("sql", "SELECT zeroblob(100000000), zeroblob(100000001), zeroblob(100000002)"), 1, "256 MB");
}

static struct error failure_of(struct sql_request request)
{
    struct sql_table table;
    struct error err;
    request.most_rows = 1;
    assert_false(sql_table_fetch(&request, &table, &err));
    sql_table_release(&table);
    return err;
}

static void time_is_limited_even_inside_one_function(void **state)
{
    (void)state;
    refresh();
    static const char SLOW[] = "SELECT instr(hex(zeroblob(20000000)), hex(zeroblob(2000000)) || '1')";
    assert_string_equal(failure_of((struct sql_request){SLOW, .time_limit_ms = 500}).message,
                        "stopped at the time limit of 0.5 s");
    assert_int_equal(failure_of((struct sql_request){ENDLESS "SELECT max(i) FROM n", .time_limit_ms = 100}).kind,
                     ERROR_LIMIT);
    atomic_bool cancel = true;
    assert_int_equal(failure_of((struct sql_request){SLOW, .cancel = &cancel}).kind, ERROR_CANCELLED);
}

static void the_child_ends_without_its_parent(void **state)
{
    (void)state;
    refresh();
    struct run run =
        run_daybook(NULL, "{\"text\":\"" ENDLESS "SELECT max(i) FROM n\",\"parent\":-1}", ARGS("sql-child"));
    assert_int_equal(run.status, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(prints_a_markdown_table),
        HOME_TEST(cuts_at_a_hundred_rows_and_says_so),
        HOME_TEST(long_cells_share_what_short_ones_leave),
        HOME_TEST(a_very_wide_table_loses_rows_and_stays_a_table),
        HOME_TEST(columns_line_up_where_they_fit),
        HOME_TEST(json_and_csv_are_whole_and_exact),
        HOME_TEST(a_reader_that_leaves_ends_the_query),
        HOME_TEST(now_is_the_programs_clock_and_compares_to_the_second),
        HOME_TEST(exit_codes_tell_a_refusal_from_a_failure),
        HOME_TEST(memory_is_limited),
        HOME_TEST(time_is_limited_even_inside_one_function),
        HOME_TEST(the_child_ends_without_its_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
