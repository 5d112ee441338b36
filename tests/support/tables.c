/* Indexing and querying in process. */
#include "tests/support/support.h"

#include "store/index/refresh.h"
#include "store/query/query.h"
#include "store/schema/sql_names.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <stdio.h>
#include <string.h>

static void release_settings(void *settings)
{
    settings_release(settings);
}

const struct settings *test_settings(void)
{
    struct settings *settings = arena_alloc(test_arena(), sizeof *settings);
    struct error err;
    at_test_end(release_settings, settings);
    require(settings_load(settings, &err), &err);
    return settings;
}

static struct query *refresh_and_open(const struct settings *settings)
{
    struct error err;
    require(index_refresh(settings, &(struct refresh_options){0}, NULL, &err), &err);
    struct query *query = query_open(settings, &err);
    require(query != NULL, &err);
    return query;
}

void refresh(void)
{
    query_close(refresh_and_open(test_settings()));
}

static void close_query(void *query)
{
    query_close(query);
}

struct query *test_query(void)
{
    struct query *query = refresh_and_open(test_settings());
    at_test_end(close_query, query);
    return query;
}

static bool add_rows(struct query *query, const char *statement, struct buf *out, struct error *err)
{
    sqlite3 *db = query_public_connection(query, err);
    if (!db)
        return false;
    struct stmt rows = stmt_prepare_named(db, statement);
    for (int row = 0; stmt_next(&rows); row++)
        for (int column = 0; column < sqlite3_column_count(rows.handle); column++) {
            buf_puts(out, column ? "|" : row ? "\n" : "");
            buf_puts(out, stmt_is_null(&rows, column) ? "NULL" : stmt_text(&rows, column));
        }
    return stmt_finish(&rows, err);
}

const char *sql(const char *template, ...)
{
    struct buf statement = {0}, rows = {0};
    va_list args;
    va_start(args, template);
    buf_vprintf(&statement, template, args);
    va_end(args);
    const char *text = arena_take(test_arena(), &statement);
    struct error err;
    struct query *query = refresh_and_open(test_settings());
    bool ok = add_rows(query, text, &rows, &err);
    query_close(query);
    text = arena_take(test_arena(), &rows);
    require(ok, &err);
    return text;
}

/* FTS5 compares its index with the content only when asked in this way. */
static void check_search_index(const struct settings *settings)
{
    run_sqlite(settings->index_path, "INSERT INTO search_index (search_index, rank) VALUES ('integrity-check', 1)");
}

static const char *dump(const struct settings *settings)
{
    static const char *const TABLES[] = {
        "SELECT * FROM sessions ORDER BY id",
        "SELECT session_id, turn_index, user_message, assistant_response, timestamp FROM turns ORDER BY 1, 2",
        "SELECT s.id, {row_number(t.id)}, end_ms, outcome, error FROM turn t JOIN session s ON key = "
        "{row_session(t.id)} ORDER BY "
        "1, 2",
        ("SELECT session_id, checkpoint_number, title, overview, history, work_done, technical_details, "
         "important_files,"
         " next_steps, created_at FROM checkpoints ORDER BY 1, 2"),
        "SELECT session_id, file_path, tool_name, turn_index, first_seen_at, reads, edits FROM session_files ORDER BY "
        "1, 2",
        "SELECT session_id, ref_type, ref_value, turn_index, created_at, url, made FROM session_refs ORDER BY 1, 2, 3, "
        "6",
        ("SELECT s.id, {row_number(c.id)}, turn, kind, status, exit_code, reply_offset, output_size, c.name, agent, "
         "subject,"
         " output, call_id, arguments FROM call c JOIN session s ON key = {row_session(c.id)} ORDER BY 1, 2"),
        "SELECT s.id, turn, next_call, reply_offset, text FROM thought t JOIN session s ON key = {row_session(t.id)} "
        "ORDER BY "
        "1, t.id",
        "SELECT * FROM usage ORDER BY 1, 3, 2, 4, 6, 9",
        "SELECT session_id, source_id, content FROM search_index WHERE source_type = 'meta' ORDER BY 1, 2",
        "SELECT * FROM request_index ORDER BY 1",
        "SELECT * FROM session_tags ORDER BY 1, 2",
        "SELECT * FROM session_notes ORDER BY 1, 2",
        "SELECT * FROM commit_bindings ORDER BY 1, 2",
        "SELECT path, line, cause, records FROM problem ORDER BY 1, 2, 3",
    };
    struct query *query = refresh_and_open(settings);
    struct buf rows = {0};
    struct error err;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(TABLES); i++) {
        buf_printf(&rows, "\n-- %.60s\n", TABLES[i]);
        ok = add_rows(query, TABLES[i], &rows, &err);
    }
    query_close(query);
    const char *text = arena_take(test_arena(), &rows);
    require(ok, &err);
    check_search_index(settings);
    return text;
}

const char *dump_index(void)
{
    return dump(test_settings());
}

void assert_index_is_fresh(void)
{
    struct settings elsewhere = *test_settings();
    elsewhere.cache_folder = format("%s/fresh-cache", getenv("TMPDIR"));
    elsewhere.index_path = format("%s/index.db", elsewhere.cache_folder);
    const char *kept = dump_index(), *fresh = dump(&elsewhere);
    folder_remove(elsewhere.cache_folder);
    size_t line = 0, at = 0;
    for (; kept[at] && kept[at] == fresh[at]; at++)
        line = kept[at] == '\n' ? at + 1 : line;
    if (kept[at] == fresh[at])
        return;
    fprintf(stderr, "refreshed: %.600s\n\nfrom nothing: %.600s\n", kept + line, fresh + line);
    fail();
}
