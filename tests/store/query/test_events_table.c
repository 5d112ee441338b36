#include "store/query/query.h"
#include "tests/support/support.h"

#include <string.h>

static void events_are_those_of_the_other_tables(void **state)
{
    (void)state;
    static const char *const SAME[][2] = {
        {"session_id, timestamp, user_content FROM events WHERE type = 'user.message'",
         "session_id, timestamp, user_message FROM turns"},
        {"session_id, assistant_content, 0 FROM events WHERE assistant_content IS NOT NULL",
         "session_id, assistant_response, 0 FROM turns WHERE assistant_response IS NOT NULL"},
        {"timestamp, usage_model, usage_input_tokens FROM events WHERE usage_output_tokens > 0",
         "timestamp, model, input_tokens FROM usage WHERE output_tokens > 0"},
        {"session_id, tool_start_name, tool_complete_success FROM events WHERE type LIKE 'tool%complete'",
         "session_id, name, success FROM tool_requests WHERE success IS NOT NULL"},
        {"e.session_id, e.timestamp, 0 FROM turns t CROSS JOIN events e ON e.type = 'user.message'"
         " AND e.timestamp = strftime('%Y-%m-%d %H:%M:%f', t.timestamp) GROUP BY 1, 2",
         "session_id, timestamp, 0 FROM turns GROUP BY 1, 2"},
    };
    home_add_sample("copilot-cli");
    for (size_t i = 0; i < COUNT_OF(SAME); i++) {
        const char *expected = sql("SELECT %s ORDER BY 1, 2, 3", SAME[i][1]);
        assert_true(strlen(expected) > 0);
        assert_sql(expected, "SELECT %s ORDER BY 1, 2, 3", SAME[i][0]);
    }
}

/* A materialized copy is told of no condition, so SQLite alone decides what each query means. */
static void a_condition_means_the_same_as_on_a_copy(void **state)
{
    (void)state;
    static const char *const QUERIES[] = {
        ("SELECT s.id, count(e.type) FROM sessions s LEFT JOIN e ON e.session_id = s.id AND e.usage_model <> ''"
         " GROUP BY 1"),
        "SELECT id, (SELECT max(timestamp) FROM e WHERE session_id = s.id) FROM sessions s ORDER BY 1",
        "SELECT count(*) FROM e a JOIN e b USING (session_id, type)",
        "SELECT count(*) FROM e a JOIN e b USING (session_id, timestamp)",
        "SELECT count(*), count(b.type) FROM e a LEFT JOIN e b USING (tool_start_name)",
        "SELECT count(*) FROM usage u JOIN e ON e.usage_output_tokens = u.output_tokens + 0.0",
        "SELECT count(*) FROM session_files JOIN e USING (session_id) WHERE tool_complete_success = 0",
        "SELECT count(*) FROM turns JOIN e USING (session_id) WHERE tool_start_name LIKE 'B%' AND type > 'tool'",
        "SELECT count(*) FROM turns t JOIN e ON e.user_content = upper(t.user_message) COLLATE NOCASE",
        "SELECT count(*) FROM e WHERE session_id = (SELECT upper(max(id)) FROM sessions) COLLATE NOCASE",
        ("SELECT count(*) FROM e WHERE (session_id = (SELECT max(id) FROM sessions) AND tool_start_name IS NULL)"
         " OR (session_id = (SELECT max(id) FROM sessions) AND type <> 'user.message')"),
        "SELECT count(*) FROM e WHERE type IN ('user.message', 'assistant.usage') AND usage_model IS NOT 'x'",
        "SELECT count(*) FROM e WHERE timestamp > (SELECT datetime(min(created_at), '+1 minute') FROM sessions)",
    };
    home_add_sample("copilot-cli");
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
        const char *expected = sql("WITH e AS MATERIALIZED (SELECT * FROM events LIMIT 1e6) %s", QUERIES[i]);
        assert_sql(expected, "WITH e AS NOT MATERIALIZED (SELECT * FROM events) %s", QUERIES[i]);
    }
}

static int count_step(void *steps)
{
    ++*(int64_t *)steps;
    return 0;
}

/* Of SQLite's machine, with those of the statements that the table runs. */
static int64_t steps_of(sqlite3 *db, const char *text)
{
    int64_t steps = 0, count;
    struct error err;
    sqlite3_progress_handler(db, 1, count_step, &steps);
    bool ok = db_read_int(db, text, &count, &err);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    require(ok, &err);
    assert_true(count > 0);
    return steps;
}

static void a_join_costs_what_its_sessions_cost(void **state)
{
    (void)state;
    static const char *const JOINS[] = {
        "SELECT count(e.type) FROM sessions s JOIN events e ON e.session_id = s.id WHERE %s",
        "SELECT count(e.type) FROM sessions s LEFT JOIN events e ON e.session_id = s.id WHERE %s",
        "SELECT count(type) FROM events WHERE session_id IN (SELECT id FROM sessions s WHERE %s)",
    };
    home_add_sample("copilot-cli");
    const char *smallest = sql("SELECT session_id FROM events GROUP BY 1 ORDER BY count(*), 1 LIMIT 1");
    sqlite3 *db = query_public_connection(test_query(), NULL);
    int64_t for_all = steps_of(db, "SELECT count(type) FROM events");
    for (size_t i = 0; i < COUNT_OF(JOINS); i++)
        assert_in_range(steps_of(db, format(JOINS[i], format("s.id || '' = '%s'", smallest))), 1, for_all / 5);
}

static void a_join_on_another_column_is_not_quadratic(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    sqlite3 *db = query_public_connection(test_query(), NULL);
    int64_t for_all = steps_of(db, "SELECT count(timestamp) FROM events");
    assert_in_range(steps_of(db, "SELECT count(*) FROM events a JOIN events b USING (timestamp)"), 1, 20 * for_all);
}

static void a_join_that_rereads_sessions_goes_on_with_a_copy(void **state)
{
    (void)state;
    static const char JOIN[] =
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"
        " SELECT count(*) FROM n CROSS JOIN sessions s CROSS JOIN events e ON e.session_id = s.id"
        " WHERE upper(e.type) = 'USER.MESSAGE'";
    home_add_sample("copilot-cli");
    const char *expected = sql("SELECT 3000 * count(*) FROM turns");
    struct query *query = test_query();
    sqlite3 *db = query_public_connection(query, NULL);
    struct stmt row = stmt_prepare(db, JOIN);
    assert_int_equal(query_first_step(query, row.handle), SQLITE_ROW);
    assert_string_equal(stmt_text(&row, 0), expected);
    assert_int_equal(sqlite3_stmt_status(row.handle, SQLITE_STMTSTATUS_REPREPARE, 0), 1);
    stmt_finish(&row, NULL);
    assert_false(db_exec(db, "DROP VIEW temp.events", NULL));
}

/* Of the statements that the table runs, while `text` gives all its rows. */
static int64_t inner_steps_of(const char *text)
{
    sqlite3 *db = query_public_connection(test_query(), NULL);
    struct stmt rows = stmt_prepare(db, text);
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db, each));)
        sqlite3_stmt_status(each, SQLITE_STMTSTATUS_VM_STEP, true);
    while (stmt_next(&rows))
        continue;
    assert_true(stmt_finish(&rows, NULL));
    int64_t steps = 0;
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db, each));)
        steps += sqlite3_stmt_status(each, SQLITE_STMTSTATUS_VM_STEP, false);
    return steps;
}

static void a_question_that_comes_again_is_not_read_again(void **state)
{
    (void)state;
    static const char *const QUERIES[] = {
        "SELECT i, e.timestamp FROM n CROSS JOIN sessions s CROSS JOIN events e ON e.session_id = s.id",
        "SELECT (SELECT max(timestamp) FROM events WHERE session_id = s.id AND i) FROM n, sessions s",
        "SELECT EXISTS (SELECT 1 FROM events WHERE tool_start_name = r.name AND i) FROM n, tool_requests r",
    };
    home_add_sample("copilot-cli");
    int64_t for_all = inner_steps_of("SELECT timestamp FROM events");
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
        const char *text =
            format("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50) %s", QUERIES[i]);
        assert_in_range(inner_steps_of(text), 1, 4 * for_all);
    }
}

static void add_prompt(const char *session, const char *text)
{
    append_file(format(".qwen/projects/app/chats/%s.jsonl", session),
                format("{\"type\":\"user\",\"timestamp\":\"2026-12-25T09:00:00Z\","
                       "\"message\":{\"parts\":[{\"text\":\"%s\"}]}}\n",
                       text));
}

static void answers_too_large_to_keep_are_still_right(void **state)
{
    (void)state;
    enum {
        PROMPTS = 27,
        LENGTH = 1000 * 1000
    };
    char *text = arena_alloc(test_arena(), LENGTH + 1);
    memset(text, '.', LENGTH);
    text[LENGTH] = '\0';
    for (int i = 0; i < PROMPTS; i++) {
        text[0] = (char)('a' + i % 9);
        add_prompt(format("s%d", i % 9), text);
    }
    assert_sql("81", "SELECT count(*) FROM turns t CROSS JOIN events e ON e.user_content = t.user_message");
    assert_sql("81|81000000",
               "SELECT count(*), sum(length(user_content)) FROM (VALUES (1), (2), (3)) CROSS JOIN events");
    assert_sql("81|81000000",
               "SELECT count(*), sum(length(user_content)) FROM (VALUES (1), (2), (3))"
               " CROSS JOIN sessions s CROSS JOIN events e ON e.session_id = s.id");
}

static void the_next_statement_sees_what_is_new(void **state)
{
    (void)state;
    static const char TWICE[] = "SELECT count(*) FROM (VALUES (1), (2)) CROSS JOIN events";
    add_prompt("one", "first");
    struct query *query = test_query();
    int64_t before, after;
    assert_true(db_read_int(query_public_connection(query, NULL), TWICE, &before, NULL));
    add_prompt("one", "second");
    refresh();
    assert_true(db_read_int(query_public_connection(query, NULL), TWICE, &after, NULL));
    assert_int_equal(before, 2);
    assert_int_equal(after, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(events_are_those_of_the_other_tables),
        HOME_TEST(a_condition_means_the_same_as_on_a_copy),
        HOME_TEST(a_join_costs_what_its_sessions_cost),
        HOME_TEST(a_join_on_another_column_is_not_quadratic),
        HOME_TEST(a_join_that_rereads_sessions_goes_on_with_a_copy),
        HOME_TEST(a_question_that_comes_again_is_not_read_again),
        HOME_TEST(answers_too_large_to_keep_are_still_right),
        HOME_TEST(the_next_statement_sees_what_is_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
