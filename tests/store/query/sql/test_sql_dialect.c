#include "store/query/sql/sql.h"
#include "store/query/sql/sql_dialect.h"
#include "tests/support/support.h"

static bool ignore_names(void *context, const struct sql_value *values, size_t count)
{
    (void)context;
    (void)values;
    return count > 0;
}

static bool join_values(void *context, const struct sql_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buf_join(context, "|", values[i].text);
    return true;
}

/* The values, or the error. */
static const char *cloud(struct query *query, const char *text)
{
    struct buf out = {0};
    struct error err;
    struct sql_request request = {text, DIALECT_CLOUD, .on_columns = ignore_names, .on_row = join_values,
                                  .context = &out};
    if (!sql_execute(query, &request, &err))
        buf_puts(&out, err.message);
    return arena_take(test_arena(), &out);
}

/* The answers are DuckDB 1.5's, with its times, lists and booleans in our spelling and rows in the order written. */
static void expressions_give_duckdbs_answers(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"now()", TEST_NOW},
        {"now() - INTERVAL '7 days'", "2026-12-18T12:00:00.000Z"},
        {"current_timestamp - interval 90 minute + INTERVAL '1' HOUR", "2026-12-25T11:30:00.000Z"},
        {"now() - INTERVAL (1 + 1) WEEK", "2026-12-11T12:00:00.000Z"},
        {"now() - INTERVAL '1 day 12 hours'", "2026-12-24T00:00:00.000Z"},
        {"TIMESTAMP '2026-03-31 08:00:00' - INTERVAL '1 month'", "2026-02-28T08:00:00.000Z"},
        {"'2024-02-29'::TIMESTAMP + INTERVAL '1 year'", "2025-02-28T00:00:00.000Z"},
        {"CASE WHEN 1 = 1 THEN now() END - INTERVAL '1 day'", "2026-12-24T12:00:00.000Z"},
        {"coalesce(NULL, now()) - INTERVAL '1 day' < '2026-12-24 12:00:01'", "1"},
        {"now() BETWEEN now() - INTERVAL '100 years' AND now() + INTERVAL '1 second'", "1"},
        {"CAST(NULL AS TIMESTAMP) - INTERVAL '1 day'", "NULL"},
        {"CAST(now() AS DATE), now()::date, '12'::INTEGER + 1", "2026-12-25|2026-12-25|13"},
        {"date_diff('minute', TIMESTAMP '2026-12-25 10:00:59', TIMESTAMP '2026-12-25 10:01:00')", "1"},
        {"date_diff('hour', TIMESTAMP '2026-12-25 10:59:00', TIMESTAMP '2026-12-25 10:00:00')", "0"},
        {"date_diff('day', TIMESTAMP '2026-12-25 00:01:00', TIMESTAMP '2026-12-23 23:59:00')", "-2"},
        {"date_diff('week', DATE '2026-12-20', DATE '2026-12-21'), datediff('week', DATE '2026-12-14', DATE "
         "'2026-12-21')",
         "0|1"},
        {"date_diff('month', DATE '2026-01-31', DATE '2026-02-01'), date_diff('year', DATE '2025-12-31', now())",
         "1|1"},
        {"date_trunc('week', now()), date_trunc('quarter', now())",
         "2026-12-21T00:00:00.000Z|2026-10-01T00:00:00.000Z"},
        {"date_trunc('hour', TIMESTAMP '2026-12-25 10:59:00')", "2026-12-25T10:00:00.000Z"},
        {"current_date - 7, today() + 7, DATE '2026-03-01' - 1, now()::DATE - 1 - 1",
         "2026-12-18|2027-01-01|2026-02-28|2026-12-23"},
        {"date_trunc('day', now()) = today(), current_date = date_trunc('day', now()), now() > current_date", "1|1|1"},
        {"date_trunc('month', now()) = '2026-12-01', date_trunc('day', now()) <= '2026-12-25'", "1|1"},
        {"'ÉCOLE' ILIKE 'éc_l%', 'École' NOT ILIKE 'ecole', 'Abc' LIKE 'a%', 'Abc' LIKE 'A%'", "1|1|0|1"},
        {"'a*[?]' LIKE 'a*[?]', 'abc' LIKE 'a*', '5%' ILIKE '5!%' ESCAPE '!', '55' LIKE '5!%' ESCAPE '!'", "1|0|1|0"},
        {"'' LIKE '', '' ILIKE '%', NULL ILIKE 'a'", "1|1|NULL"},
        {"7 / 2, 7 // 2, 1 + 3 * 3 / 2, 9 / 2 / 3", "3.5|3|5.5|1.5"},
        {"any_value(x), array_agg(x), string_agg(x, '+') FROM (SELECT NULL x UNION ALL SELECT 'a' UNION ALL SELECT "
         "'b')",
         "a|[null,\"a\",\"b\"]|a+b"},
        {"'ILIKE now() - INTERVAL ''1 day'' a/b::c' /* ILIKE */, 1 AS \"interval\"",
         "ILIKE now() - INTERVAL '1 day' a/b::c|1"},
    };
    struct query *query = test_query();
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(cloud(query, format("SELECT %s", CASES[i][0])), CASES[i][1]);
}

static void what_cannot_be_right_is_an_error(void **state)
{
    (void)state;
    struct query *query = test_query();
    assert_contains(cloud(query, "SELECT updated_at - created_at FROM sessions"), "use date_diff");
    assert_contains(cloud(query, "SELECT now() + 7"), "added or subtracted");
    assert_contains(cloud(query, "SELECT current_date - 7 * 2"), "added or subtracted");
    assert_contains(cloud(query, "SELECT INTERVAL '1 day'"), "added or subtracted");
    assert_contains(cloud(query, "SELECT now() - INTERVAL '1 fortnight'"), "'1 fortnight' is not an interval");
    assert_contains(cloud(query, "SELECT date_diff('day', 'soon', now())"), "'soon' is not a time");
    assert_contains(cloud(query, "SELECT CAST(1"), "a cast needs a type");
    struct buf deep = {0};
    buf_repeat(&deep, "(", 50000);
    assert_contains(cloud(query, format("SELECT %s", arena_take(test_arena(), &deep))), "nested deeper");
}

static void the_guard_judges_what_runs(void **state)
{
    (void)state;
    struct query *query = test_query();
    assert_contains(cloud(query, "SELECT now() - INTERVAL '1 day'; DELETE FROM turn"), "refused");
    assert_contains(cloud(query, "WITH s AS (SELECT id FROM sessions) DELETE FROM turn WHERE 'a' ILIKE 'a'"),
                    "refused");
    assert_contains(cloud(query, "SELECT now() - INTERVAL '1 day''); DROP TABLE turn; --'"), "is not an interval");
}

static void vs_code_goes_by_its_cloud_name(void **state)
{
    (void)state;
    home_add_sample("vscode");
    const char *count = sql("SELECT count(*) FROM sessions WHERE agent_name = 'GitHub Copilot Chat'");
    assert_string_not_equal(count, "0");
    const char *first = sql("SELECT * FROM sessions WHERE agent_name <> 'GitHub Copilot Chat' ORDER BY id LIMIT 1");
    struct query *query = test_query();
    static const char *const TESTS[] = {"= 'VS Code Chat'", "IN ('x', 'VS Code agent')", "ILIKE 'vs code c%'",
                                        "= 'GitHub Copilot Chat'"};
    for (size_t i = 0; i < COUNT_OF(TESTS); i++)
        assert_string_equal(cloud(query, format("SELECT count(*) FROM sessions s WHERE s.agent_name %s", TESTS[i])),
                            count);
    assert_string_equal(cloud(query,
                              "WITH RECURSIVE a AS (SELECT DISTINCT agent_name n FROM sessions) "
                              "SELECT n, 'VS Code agent' FROM a WHERE n LIKE 'VS Code C%'"),
                        "VS Code Chat|VS Code agent");
    assert_string_equal(cloud(query, "WITH sessions AS (SELECT 5 n) SELECT n FROM sessions"), "5");
    assert_string_equal(cloud(query, "SELECT * FROM sessions WHERE agent_name <> 'VS Code Chat' ORDER BY id LIMIT 1"),
                        first);
    assert_string_equal(daybook_ok("sql", "--csv", "--dialect", "cloud", "SELECT * FROM sessions LIMIT 0"),
                        daybook_ok("sql", "--csv", "SELECT * FROM sessions LIMIT 0"));
    assert_non_null(sql_dialect_note("SELECT 1 FROM sessions WHERE agent_name = 'VS Code Chat'", DIALECT_SQLITE));
    assert_null(sql_dialect_note("SELECT 1 FROM turns WHERE user_message = 'VS Code Chat'", DIALECT_SQLITE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(expressions_give_duckdbs_answers),
        HOME_TEST(what_cannot_be_right_is_an_error),
        HOME_TEST(the_guard_judges_what_runs),
        HOME_TEST(vs_code_goes_by_its_cloud_name),
    };
    sql_use_our_clock();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
