#include "store/query/events_table.h"

#include "store/query/events_plan.h"
#include "store/query/value_index.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_ROWS_REREAD = 100 * 1000,
    ARGUMENTS_BEFORE_COLUMNS = 3 /* SQLite's own: the module, the database and the table */
};

const char EVENTS_AS_VIEW[] =
    "DROP TABLE temp.events;"
    "CREATE TEMP VIEW events AS SELECT session_id, timestamp COLLATE instant AS timestamp, type, user_content,"
    " assistant_content, tool_start_name, tool_complete_success, tool_complete_result_content, usage_model,"
    " usage_input_tokens, usage_output_tokens FROM event_rows";

struct events_table {
    sqlite3_vtab base;
    sqlite3 *db;
    struct events_patience *patience;
    struct arena arena;
    struct event_columns columns;
    LIST(sqlite3_stmt *) spares;
};

struct events_cursor {
    sqlite3_vtab_cursor base;
    sqlite3_stmt *rows; /* the columns, then row_id and is_end */
    bool at_end, is_rereading;

    /* On any route but the direct one, `rows` gives the events of one row at a time. */
    struct value_index index;
    struct buf indexed; /* the statement and the values whose rows are in it */
};

static struct events_table *table_of(const sqlite3_vtab_cursor *cursor)
{
    return (struct events_table *)cursor->pVtab;
}

static int disconnect_table(sqlite3_vtab *base)
{
    struct events_table *table = (struct events_table *)base;
    LIST_EACH (sqlite3_stmt *, spare, table->spares)
        sqlite3_finalize(*spare);
    LIST_RELEASE(table->spares);
    LIST_RELEASE(table->columns);
    arena_release(&table->arena);
    free(table);
    return SQLITE_OK;
}

static enum value_kind kind_declared(const char *declaration)
{
    if (text_ends_with(declaration, "instant"))
        return VALUE_INSTANT;
    return text_ends_with(declaration, "INTEGER") ? VALUE_NUMBER : VALUE_TEXT;
}

static int connect_table(sqlite3 *db, void *patience, int count, const char *const *arguments, sqlite3_vtab **out,
                         char **message)
{
    (void)message;
    struct events_table *table = xcalloc(1, sizeof *table);
    table->db = db;
    table->patience = patience;
    struct buf declared = {0};
    for (int i = ARGUMENTS_BEFORE_COLUMNS; i < count; i++) {
        buf_join(&declared, ", ", arguments[i]);
        const char *name = arena_strndup(&table->arena, arguments[i], strcspn(arguments[i], " "));
        LIST_ADD(table->columns, (struct event_column){name, kind_declared(arguments[i])});
    }
    int code = sqlite3_declare_vtab(db, arena_printf(&table->arena, "CREATE TABLE x (%s)", buf_text(&declared)));
    buf_release(&declared);
    if (code == SQLITE_OK)
        *out = &table->base;
    else
        disconnect_table(&table->base);
    return code;
}

/* A module whose xCreate is its xConnect would also be a table of its own name. */
static int create_table(sqlite3 *db, void *patience, int count, const char *const *arguments, sqlite3_vtab **out,
                        char **message)
{
    return connect_table(db, patience, count, arguments, out, message);
}

static int make_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    return events_plan(&((struct events_table *)base)->columns, plan);
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    (void)base;
    struct events_cursor *cursor = xcalloc(1, sizeof *cursor);
    *out = &cursor->base;
    return SQLITE_OK;
}

/* Statements take longer to prepare than to run for a session, and cursors come and go with each outer row. */
static void give_back_statement(struct events_cursor *cursor)
{
    if (!cursor->rows)
        return;
    sqlite3_reset(cursor->rows);
    LIST_ADD(table_of(&cursor->base)->spares, cursor->rows);
    cursor->rows = NULL;
}

static int take_statement(struct events_cursor *cursor, const char *sql)
{
    struct events_table *table = table_of(&cursor->base);
    give_back_statement(cursor);
    LIST_EACH (sqlite3_stmt *, spare, table->spares) {
        if (!text_equal(sqlite3_sql(*spare), sql))
            continue;
        cursor->rows = *spare;
        *spare = table->spares.items[--table->spares.count];
        return SQLITE_OK;
    }
    return sqlite3_prepare_v2(table->db, sql, -1, &cursor->rows, NULL);
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    struct events_cursor *cursor = (struct events_cursor *)base;
    give_back_statement(cursor);
    value_index_release(&cursor->index);
    buf_release(&cursor->indexed);
    free(cursor);
    return SQLITE_OK;
}

static int pass_on_failure(struct events_table *table, int code)
{
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s", sqlite3_errmsg(table->db));
    return code;
}

static int run_statement(struct events_cursor *cursor, const char *sql, int count, sqlite3_value **values)
{
    int code = take_statement(cursor, sql);
    for (int i = 0; code == SQLITE_OK && i < count; i++)
        code = sqlite3_bind_value(cursor->rows, i + 1, values[i]);
    return code;
}

/* While SQLITE_DONE, goes on to the next row that the index found. Its id is the statement's last parameter. */
static int step_to_found_row(struct events_cursor *cursor, int code)
{
    int64_t row;
    while (code == SQLITE_DONE && value_index_next(&cursor->index, &row)) {
        sqlite3_reset(cursor->rows);
        sqlite3_bind_int64(cursor->rows, sqlite3_bind_parameter_count(cursor->rows), row);
        code = sqlite3_step(cursor->rows);
    }
    return code;
}

static int note_step(struct events_cursor *cursor, int code)
{
    cursor->at_end = code != SQLITE_ROW;
    struct events_patience *patience = table_of(&cursor->base)->patience;
    if (cursor->is_rereading && patience->is_limited && ++patience->rows_reread > MOST_ROWS_REREAD) {
        patience->ran_out = true;
        return SQLITE_ABORT;
    }
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return SQLITE_OK;
    return pass_on_failure(table_of(&cursor->base), code);
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct events_cursor *cursor = (struct events_cursor *)base;
    return note_step(cursor, step_to_found_row(cursor, sqlite3_step(cursor->rows)));
}

/* Indexes what the statement gives, and leaves the cursor with one that gives a single row of that. */
static int make_index(struct events_cursor *cursor, int column, const char *sql, int count, sqlite3_value **values)
{
    const struct events_table *table = table_of(&cursor->base);
    value_index_release(&cursor->index);
    cursor->index.kind = table->columns.items[column].kind;
    int code = run_statement(cursor, sql, count, values);
    if (code != SQLITE_OK)
        return code;
    while ((code = sqlite3_step(cursor->rows)) == SQLITE_ROW)
        value_index_add(&cursor->index, sqlite3_column_value(cursor->rows, column),
                        sqlite3_column_int64(cursor->rows, (int)table->columns.count));
    if (code != SQLITE_DONE)
        return code;
    value_index_sort(&cursor->index);
    char *of_one_row = xformat("%s AND row_id = ?", sql);
    code = run_statement(cursor, of_one_row, count, values);
    free(of_one_row);
    return code;
}

/* A join starts the cursor again for each outer row. The index serves for as long as the conditions stay. */
static int keep_index_current(struct events_cursor *cursor, int column, const char *sql, int count,
                              sqlite3_value **values)
{
    struct buf wanted = {0};
    buf_printf(&wanted, "%d %s", column, sql);
    for (int i = 0; i < count; i++)
        buf_printf(&wanted, " %d %s", sqlite3_value_type(values[i]),
                   text_or((const char *)sqlite3_value_text(values[i]), ""));
    bool is_current = text_equal(buf_text(&wanted), buf_text(&cursor->indexed));
    buf_release(&cursor->indexed);
    cursor->indexed = wanted;
    if (is_current)
        return SQLITE_OK;
    return make_index(cursor, column, sql, count, values);
}

static bool was_asked_before(struct events_patience *patience, const char *sql, int count, sqlite3_value **values)
{
    uint64_t question = hash_text(sql);
    for (int i = 0; i < count; i++)
        question = hash_mix(question, hash_text(text_or((const char *)sqlite3_value_text(values[i]), "")));
    return !map_add(&patience->asked, question);
}

static int start_rows(sqlite3_vtab_cursor *base, int route, const char *sql, int count, sqlite3_value **values)
{
    struct events_cursor *cursor = (struct events_cursor *)base;
    struct events_patience *patience = table_of(base)->patience;
    bool reads_all = route == ROUTE_DIRECT || route == ROUTE_REMEMBERED;
    cursor->is_rereading = reads_all && patience->is_limited && was_asked_before(patience, sql, count, values);
    if (route == ROUTE_DIRECT) {
        value_index_release(&cursor->index);
        buf_release(&cursor->indexed);
        int code = run_statement(cursor, sql, count, values);
        return code == SQLITE_OK ? next_row(base) : note_step(cursor, code);
    }
    int code = keep_index_current(cursor, route, sql, reads_all ? count : count - 1, values);
    if (code != SQLITE_OK)
        return note_step(cursor, code);
    if (reads_all)
        value_index_find_all(&cursor->index);
    else
        value_index_search(&cursor->index, values[count - 1]);
    return note_step(cursor, step_to_found_row(cursor, SQLITE_DONE));
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((struct events_cursor *)base)->at_end;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    sqlite3_result_value(context, sqlite3_column_value(((struct events_cursor *)base)->rows, column));
    return SQLITE_OK;
}

/* By this SQLite tells a row that two sides of an OR both found. */
static int give_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    sqlite3_stmt *rows = ((struct events_cursor *)base)->rows;
    int after_columns = (int)table_of(base)->columns.count;
    uint64_t row = (uint64_t)sqlite3_column_int64(rows, after_columns);
    *id = (int64_t)(2 * row + (uint64_t)sqlite3_column_int(rows, after_columns + 1));
    return SQLITE_OK;
}

bool events_table_register(sqlite3 *db, struct events_patience *patience, struct error *err)
{
    static const sqlite3_module MODULE = {
        .xCreate = create_table,
        .xConnect = connect_table,
        .xBestIndex = make_plan,
        .xDisconnect = disconnect_table,
        .xDestroy = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start_rows,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = give_column,
        .xRowid = give_id,
    };
    return sqlite3_create_module(db, "events_by_session", &MODULE, patience) == SQLITE_OK || db_error(db, err);
}
