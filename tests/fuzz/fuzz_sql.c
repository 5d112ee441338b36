/* The input is a query, which is tried in both dialects. */
#include "tests/fuzz/harness.h"

#include "store/query/sql/sql_dialect.h"
#include "store/query/sql/sql_guard.h"
#include "store/query/sql/sql_token.h"

#include <string.h>

/* These stand in for the limits of the child process. */
enum {
    MOST_STEPS = 100 * 1000,
    MOST_ROWS = 20,
    HEAP_BYTES = 32 * 1024 * 1024
};

static int interrupt(void *context)
{
    (void)context;
    return 1;
}

static bool check_values(void *context, const struct sql_value *values, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        assert_int_equal(values[i].text[values[i].length], '\0');
    return true;
}

static void check_guard_agrees_with_sqlite(struct query *query, sqlite3 *db, const char *text)
{
    struct error err;
    sqlite3_stmt *statement = sql_guard_prepare(query, db, text, NULL);
    struct sql_token verb = sql_token_first(text);
    if (statement && (sql_token_is(verb, "SELECT") || sql_token_is(verb, "WITH")))
        require(sql_guard_text(text, &err), &err);
    sqlite3_finalize(statement);
}

static void try_query(struct query *query, enum sql_dialect dialect, const char *text)
{
    struct error err = {0};
    sqlite3 *db = query_public_connection(query, &err);
    require(db != NULL, &err);
    sqlite3_progress_handler(db, MOST_STEPS, interrupt, NULL);
    int64_t changes = sqlite3_total_changes64(db);
    struct sql_request request = {.text = text,
                                  .dialect = dialect,
                                  .most_rows = MOST_ROWS,
                                  .longest_value = 100,
                                  .on_columns = check_values,
                                  .on_row = check_values};
    assert_true(sql_execute(query, &request, &err) || *err.message);
    assert_int_not_equal(err.kind, ERROR_INDEX_CORRUPT); /* which would throw the index away */
    sql_dialect_note(text, dialect);
    check_guard_agrees_with_sqlite(query, db, text);
    assert_int_equal(sqlite3_total_changes64(db), changes);
    assert_true(sqlite3_get_autocommit(db));
    assert_int_equal(sqlite3_txn_state(db, NULL), SQLITE_TXN_NONE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct query *queries[2];
    if (!queries[0]) {
        fuzz_lasting_home();
        queries[DIALECT_SQLITE] = test_query();
        queries[DIALECT_CLOUD] = test_query();
        sqlite3_hard_heap_limit64(HEAP_BYTES);
    }
    char *text = xstrndup((const char *)data, size);
    try_query(queries[DIALECT_SQLITE], DIALECT_SQLITE, text);
    try_query(queries[DIALECT_CLOUD], DIALECT_CLOUD, text);
    free(text);
    return 0;
}
