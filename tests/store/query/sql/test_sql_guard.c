#include "store/query/sql/sql.h"
#include "store/query/sql/sql_guard.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"
#include "tests/support/support.h"

static bool ignore_row(void *context, const struct sql_value *values, size_t count)
{
    (void)context;
    (void)values;
    return count > 0;
}

static struct error execute(struct query *query, const char *text, enum sql_dialect dialect)
{
    struct error err = {0};
    struct sql_request request = {.text = text, .dialect = dialect, .on_columns = ignore_row, .on_row = ignore_row};
    bool ok = sql_execute(query, &request, &err);
    assert_int_equal(ok, err.kind == ERROR_NONE);
    return err;
}

static const cJSON *cases(void)
{
    return parse_json(read_file(source_path("tests/samples/sql-cases.json")))->child;
}

static void check_cases(enum sql_dialect dialect)
{
    home_add_sample("copilot-cli");
    struct query *query = test_query();
    for (const cJSON *item = cases(); item; item = item->next) {
        if (json_is(item, "error", "time limit") || (json_get(item, "dialect") && dialect != DIALECT_CLOUD))
            continue;
        struct error err = execute(query, json_text(item, "sql"), dialect);
        enum error_kind wanted = json_is(item, "expect", "refuse") ? ERROR_USAGE
                                 : json_get(item, "error")         ? ERROR_FAILED
                                                                   : ERROR_NONE;
        if (err.kind != wanted)
            fail_msg("%s: kind %d, not %d: %s", json_text(item, "sql"), err.kind, wanted, err.message);
        assert_contains(err.message, wanted == ERROR_USAGE ? "refused: " : text_or(json_text(item, "error"), ""));
    }
}

static void every_case_is_judged_rightly(void **state)
{
    (void)state;
    check_cases(DIALECT_SQLITE);
}

static void every_case_is_judged_rightly_in_the_cloud_dialect(void **state)
{
    (void)state;
    check_cases(DIALECT_CLOUD);
}

static uint64_t index_hash(void)
{
    struct buf bytes = {0};
    const char *path = test_settings()->index_path;
    assert_true(file_read(path, SIZE_MAX, &bytes, NULL));
    file_read(format("%s-wal", path), SIZE_MAX, &bytes, NULL);
    uint64_t hash = hash_bytes(bytes.data, bytes.length, 0);
    buf_release(&bytes);
    return hash;
}

/* Straight to SQLite. The public tables are views, which nothing can write, so the private ones are tried too. */
static void the_engine_alone_refuses_writes(void **state)
{
    (void)state;
    static const char *const WRITES[] = {
        "DELETE FROM turn",
        "UPDATE session SET title = 'x'",
        "INSERT INTO meta VALUES ('x', 1)",
        "WITH v AS (SELECT 1) DELETE FROM turn RETURNING id",
        "DROP TABLE turn",
        "DROP VIEW turns",
        "ALTER TABLE turn ADD COLUMN mood",
        "CREATE TEMP TABLE t (n)",
        "UPDATE sqlite_master SET sql = ''",
        "INSERT INTO search_index (search_index) VALUES ('delete-all')",
        "ATTACH 'side.db' AS side",
        "VACUUM INTO 'copy.db'",
        "PRAGMA user_version = 7",
        "PRAGMA query_only = 0",
        "SELECT load_extension('plugin')",
    };
    home_add_sample("copilot-cli");
    struct query *query = test_query();
    uint64_t before = index_hash();
    sqlite3 *db = query_public_connection(query, NULL);
    for (size_t i = 0; i < COUNT_OF(WRITES); i++)
        if (sqlite3_exec(db, WRITES[i], NULL, NULL, NULL) == SQLITE_OK || sql_guard_prepare(query, db, WRITES[i], NULL))
            fail_msg("the engine took %s", WRITES[i]);
    assert_null(sql_guard_prepare(query, db, "SELECT 1; DELETE FROM turn", NULL));
    assert_null(sql_guard_prepare(query, db, "BEGIN", NULL));
    assert_true(before == index_hash());
    assert_false(file_exists("side.db") || file_exists("copy.db"));
    assert_int_equal(execute(query, "SELECT * FROM turns", DIALECT_SQLITE).kind, ERROR_NONE);
}

static void a_refusal_says_why(void **state)
{
    (void)state;
    static const char *const REASONS[][2] = {
        {"-- only this", "is empty"},
        {"SELECT 1; SELECT 2", "more than one statement"},
        {"/* x */ drop table turns", "not drop"},
        {"WITH a(x) AS (SELECT 1), b AS (SELECT 2) DELETE FROM turns", "not DELETE"},
        {"DESCRIBE turns", "LIMIT 0"},
        {"SELECT load_extension('x')", "load_extension"},
    };
    struct query *query = test_query();
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        assert_contains(execute(query, REASONS[i][0], DIALECT_SQLITE).message, REASONS[i][1]);
    assert_int_equal(execute(query, "\xef\xbb\xbfSELECT 1;\r\n", DIALECT_SQLITE).kind, ERROR_NONE);
}

static void an_error_says_where_and_what_might_help(void **state)
{
    (void)state;
    struct query *query = test_query();
    assert_string_equal(execute(query, "SELECT id,\n 'é', nope FROM sessions", DIALECT_SQLITE).message,
                        "no such column: nope (line 2, column 7)");
    assert_contains(execute(query, "SELECT * FROM chats", DIALECT_SQLITE).message, "the tables are sessions, turns");
    assert_contains(execute(query, "SELECT 'a' ILIKE 'A'", DIALECT_SQLITE).message, "ILIKE is DuckDB's");
    assert_contains(execute(query, "SELECT now() - INTERVAL '1 day'", DIALECT_SQLITE).message, "--dialect cloud");
    assert_lacks(execute(query, "SELECT nope, 'ILIKE now()'", DIALECT_SQLITE).message, "cloud");
}

static void every_example_runs(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    struct query *query = test_query();
    for (const struct sql_example *example = SQL_EXAMPLES; example->title; example++)
        assert_string_equal(execute(query, example->text, DIALECT_SQLITE).message, "");
}

static void one_sessions_rows_take_no_scan(void **state)
{
    (void)state;
    static const char *const TABLES[] = {"turns",  "checkpoints", "session_files", "session_refs",  "tool_requests",
                                         "events", "usage",       "session_tags",  "session_notes", "commit_bindings"};
    home_add_sample("copilot-cli");
    struct query *query = test_query();
    const char *id = json_text(sample_session("copilot-cli", "discounts"), "id");
    for (size_t i = 0; i < 2 * COUNT_OF(TABLES); i++) {
        const char *text =
            format(i % 2 ? "SELECT t.* FROM sessions s JOIN %s t ON t.session_id = s.id WHERE s.id = '%s'"
                         : "SELECT * FROM %s WHERE session_id = '%s'",
                   TABLES[i / 2], id);
        sqlite3_stmt *statement = sql_guard_prepare(query, query_public_connection(query, NULL), text, NULL);
        assert_non_null(statement);
        int rows = 0;
        while (sqlite3_step(statement) == SQLITE_ROW)
            rows++;
        /* Its own rows may be gone over once they are found. */
        if (sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_FULLSCAN_STEP, 0) > rows)
            fail_msg("%s scans a table", text);
        sqlite3_finalize(statement);
    }
}

static void a_join_on_turns_goes_by_session_first(void **state)
{
    (void)state;
    static const char *const JOINS[][2] = {{"tool_requests", "name = 'bash'"},
                                           {"usage", "model = 'claude-sonnet-4.5' AND requests = 1"},
                                           {"session_files", "tool_name = 'view' AND reads = 1"},
                                           {"session_refs", "made = 1"}};
    home_add_sample("copilot-cli");
    struct query *query = test_query();
    for (size_t i = 0; i < COUNT_OF(JOINS); i++) {
        const char *text =
            format("SELECT * FROM turns JOIN %s USING (session_id, turn_index) WHERE %s", JOINS[i][0], JOINS[i][1]);
        sqlite3_stmt *statement = sql_guard_prepare(query, query_public_connection(query, NULL), text, NULL);
        assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
        assert_int_equal(sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_AUTOINDEX, 0), 0);
        sqlite3_finalize(statement);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_case_is_judged_rightly),
        HOME_TEST(every_case_is_judged_rightly_in_the_cloud_dialect),
        HOME_TEST(the_engine_alone_refuses_writes),
        HOME_TEST(a_refusal_says_why),
        HOME_TEST(an_error_says_where_and_what_might_help),
        HOME_TEST(every_example_runs),
        HOME_TEST(one_sessions_rows_take_no_scan),
        HOME_TEST(a_join_on_turns_goes_by_session_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
