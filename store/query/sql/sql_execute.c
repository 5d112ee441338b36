#include "store/query/sql/sql.h"

#include "store/query/sql/sql_dialect.h"
#include "store/query/sql/sql_guard.h"
#include "store/query/sql/sql_quotes.h"
#include "store/util/text.h"

#include <string.h>

static const char *const PUBLIC_TABLE_NAMES[] = {
    "sessions",      "turns", "checkpoints",  "session_files", "session_refs",    "search_index",  "events",
    "tool_requests", "usage", "session_tags", "session_notes", "commit_bindings", "request_index", "agent_sessions",
};

bool query_public_tables(struct query *query, struct public_tables *out, struct error *err)
{
    sqlite3 *db = query_public_connection(query, err);
    if (!db)
        return false;
    for (size_t i = 0; i < COUNT_OF(PUBLIC_TABLE_NAMES); i++) {
        struct public_table table = {.name = PUBLIC_TABLE_NAMES[i]};
        sqlite3_stmt *all =
            sql_guard_prepare(query, db, arena_printf(&out->arena, "SELECT * FROM %s", table.name), err);
        if (!all)
            return false;
        for (int column = 0; column < sqlite3_column_count(all); column++)
            LIST_ADD(table.columns, arena_strdup(&out->arena, sqlite3_column_name(all, column)));
        LIST_ADD(*out, table);
        sqlite3_finalize(all);
    }
    return true;
}

void public_tables_release(struct public_tables *tables)
{
    LIST_EACH (struct public_table, table, *tables)
        LIST_RELEASE(table->columns);
    LIST_RELEASE(*tables);
    arena_release(&tables->arena);
}

/* From SQLite's heap, so that it counts toward the memory limit. NULL past that. */
static char *hex_of(const unsigned char *bytes, size_t length)
{
    char *hex = sqlite3_malloc64(2 * length + 1);
    for (size_t i = 0; hex && i < 2 * length; i++)
        hex[i] = "0123456789ABCDEF"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    if (hex)
        hex[2 * length] = '\0';
    return hex;
}

/* `*owned` is for sqlite3_free. False when memory ran out. */
static bool read_value(sqlite3_stmt *statement, int column, size_t longest, struct sql_value *out, char **owned)
{
    *out = (struct sql_value){.type = sqlite3_column_type(statement, column)};
    if (out->type == SQLITE_INTEGER)
        out->integer = sqlite3_column_int64(statement, column);
    if (out->type == SQLITE_FLOAT)
        out->real = sqlite3_column_double(statement, column);
    if (out->type == SQLITE_BLOB) {
        const unsigned char *bytes = sqlite3_column_blob(statement, column);
        if (sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
            return false;
        out->length = 2 * MIN((size_t)sqlite3_column_bytes(statement, column), longest / 2);
        out->text = *owned = hex_of(bytes, out->length / 2);
        return out->text != NULL;
    }
    out->text = out->type == SQLITE_NULL ? "NULL" : (const char *)sqlite3_column_text(statement, column);
    if (!out->text)
        return false;
    out->length = out->type == SQLITE_NULL ? strlen(out->text) : (size_t)sqlite3_column_bytes(statement, column);
    if (out->length > longest) {
        out->length = text_floor(out->text, longest);
        out->text = *owned = sqlite3_realloc64(NULL, out->length + 1);
        if (!*owned)
            return false;
        memcpy(*owned, sqlite3_column_text(statement, column), out->length);
        (*owned)[out->length] = '\0';
    }
    return true;
}

struct row {
    struct sql_value *values;
    char **owned;
    int count;
};

static bool hand_over_names(sqlite3_stmt *statement, const struct sql_request *request, struct row *row)
{
    for (int column = 0; column < row->count; column++) {
        const char *name = text_or(sqlite3_column_name(statement, column), "");
        row->values[column] = (struct sql_value){.type = SQLITE_TEXT, .text = name, .length = strlen(name)};
    }
    return request->on_columns(request->context, row->values, (size_t)row->count);
}

/* SQLITE_ROW to go on. */
static int hand_over_row(sqlite3_stmt *statement, const struct sql_request *request, struct row *row)
{
    size_t longest = request->longest_value ? request->longest_value : SIZE_MAX;
    bool whole = true;
    for (int column = 0; whole && column < row->count; column++)
        whole = read_value(statement, column, longest, &row->values[column], &row->owned[column]);
    bool wanted = whole && request->on_row(request->context, row->values, (size_t)row->count);
    for (int column = 0; column < row->count; column++) {
        sqlite3_free(row->owned[column]);
        row->owned[column] = NULL;
    }
    if (!whole)
        return SQLITE_NOMEM;
    return wanted ? SQLITE_ROW : SQLITE_DONE;
}

static bool stream_rows(struct query *query, sqlite3_stmt *statement, const struct sql_request *request,
                        struct error *err)
{
    struct row row = {.count = sqlite3_column_count(statement)};
    row.values = xcalloc((size_t)row.count, sizeof *row.values);
    row.owned = xcalloc((size_t)row.count, sizeof *row.owned);
    /* The first step comes before the names, so that most failures come before any output. */
    int code = query_first_step(query, statement);
    if ((code == SQLITE_ROW || code == SQLITE_DONE) && !hand_over_names(statement, request, &row))
        code = SQLITE_DONE;
    for (size_t sent = 1; code == SQLITE_ROW; sent++)
        if ((code = hand_over_row(statement, request, &row)) == SQLITE_ROW)
            code = sent == request->most_rows ? SQLITE_DONE : sqlite3_step(statement);
    free(row.values);
    free(row.owned);
    if (code == SQLITE_NOMEM)
        return error_set(err, ERROR_LIMIT, "stopped at the memory limit of %d MB", SQL_MEMORY_LIMIT >> 20);
    return code == SQLITE_DONE || sql_guard_explain(query, sqlite3_db_handle(statement), err);
}

static void add_place(struct buf *message, const char *sql, int offset)
{
    if (offset < 0 || (size_t)offset > strlen(sql))
        return;
    int line = 1, column = 1;
    for (int at = 0; at < offset; at++) {
        line += sql[at] == '\n';
        column = sql[at] == '\n' ? 1 : column + ((sql[at] & 0xc0) != 0x80);
    }
    buf_printf(message, " (line %d, column %d)", line, column);
}

/* Adds to an error in the statement where it is, and what may mend it. */
static void add_advice(sqlite3 *db, const struct sql_request *request, struct error *err)
{
    struct buf message = {0};
    buf_puts(&message, err->message);
    const char *idiom = NULL;
    if (request->dialect == DIALECT_SQLITE) {
        add_place(&message, request->text, sqlite3_error_offset(db));
        idiom = sql_cloud_idiom(request->text);
    }
    if (idiom) {
        buf_printf(&message, "; %s is DuckDB's: " SQL_CLOUD_ADVICE, idiom);
    } else if (text_starts_with(err->message, "no such table")) {
        for (size_t i = 0; i < COUNT_OF(PUBLIC_TABLE_NAMES); i++)
            buf_printf(&message, "%s%s", i ? ", " : "; the tables are ", PUBLIC_TABLE_NAMES[i]);
    }
    error_set(err, err->kind, "%s", buf_text(&message));
    buf_release(&message);
}

static bool run_guarded(struct query *query, const char *sql, const struct sql_request *request, struct error *err)
{
    sqlite3 *db = sql_guard_text(sql, err) ? query_public_connection(query, err) : NULL;
    if (!db)
        return false;
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, SQL_MEMORY_LIMIT);
    if (request->dialect == DIALECT_CLOUD)
        sql_cloud_define_functions(db);
    if (request->mask_quotes && !sql_define_masked_quotes(db))
        return db_error(db, err);
    sqlite3_stmt *statement = sql_guard_prepare(query, db, sql, err);
    if (!statement && err && err->kind == ERROR_FAILED)
        add_advice(db, request, err);
    bool ok = statement && stream_rows(query, statement, request, err);
    sqlite3_finalize(statement);
    return ok;
}

bool sql_execute(struct query *query, const struct sql_request *request, struct error *err)
{
    if (request->dialect == DIALECT_SQLITE)
        return run_guarded(query, request->text, request, err);
    struct buf rewritten = {0};
    bool ok =
        sql_cloud_rewrite(request->text, &rewritten, err) && run_guarded(query, buf_text(&rewritten), request, err);
    buf_release(&rewritten);
    return ok;
}
