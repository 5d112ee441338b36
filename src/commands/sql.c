#include "src/command.h"
#include "src/output/output.h"
#include "store/query/sql/sql_dialect.h"
#include "store/query/sql/sql_guard.h"
#include "store/query/sql/sql_table.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct stream {
    enum output_format format;
    struct row_writer rows;
    struct strings names;
    struct buf repaired;
    struct arena *arena;
};

/* Of two JSON fields of one name a reader keeps one, so the second `id` is `id:1`, as SQLite has it in a subquery. */
static bool begin_rows(void *context, const struct sql_value *values, size_t count)
{
    struct stream *stream = context;
    struct map repeats = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = arena_strdup(stream->arena, values[i].text);
        while (!map_add(&repeats, hash_text(name)))
            name = arena_printf(stream->arena, "%s:%d", values[i].text,
                                (int)++*map_at(&repeats, ~hash_text(values[i].text), 0));
        LIST_ADD(stream->names, name);
    }
    map_release(&repeats);
    stream->rows = rows_begin(stream->format);
    rows_name_columns(&stream->rows, &stream->names);
    return true;
}

/* A NUL would end the text early. */
static const char *whole_text(struct stream *stream, const struct sql_value *value)
{
    if (strlen(value->text) == value->length)
        return value->text;
    buf_truncate(&stream->repaired, 0);
    text_add_valid(&stream->repaired, value->text, value->length);
    return buf_text(&stream->repaired);
}

static bool print_row(void *context, const struct sql_value *values, size_t count)
{
    struct stream *stream = context;
    for (size_t i = 0; i < count; i++) {
        const char *name = stream->names.items[i];
        if (values[i].type == SQLITE_INTEGER)
            row_int(&stream->rows, name, values[i].integer);
        else if (values[i].type == SQLITE_FLOAT)
            row_number_or_null(&stream->rows, name, isfinite(values[i].real) ? values[i].real : NAN);
        else
            row_text(&stream->rows, name, values[i].type == SQLITE_NULL ? NULL : whole_text(stream, &values[i]));
    }
    row_end(&stream->rows);
    return !ferror(stdout); /* as when `head` has seen enough */
}

static bool print_every_row(struct invocation *invocation, struct sql_request request, struct error *err)
{
    struct stream stream = {.format = invocation->format, .arena = &invocation->arena};
    request.on_columns = begin_rows;
    request.on_row = print_row;
    request.context = &stream;
    bool ok = sql_run(&request, err);
    /* An answer that was cut short must not pass for a whole one. */
    if (ok)
        rows_end(&stream.rows);
    buf_release(&stream.rows.row);
    buf_release(&stream.rows.header);
    const char *note = sql_dialect_note(request.text, request.dialect);
    if (ok && note)
        print_warning("%s", note);
    LIST_RELEASE(stream.names);
    buf_release(&stream.repaired);
    return ok;
}

static bool print_table(struct sql_request request, struct error *err)
{
    struct sql_table table;
    request.most_rows = SQL_TABLE_ROWS;
    bool ok = sql_table_fetch(&request, &table, err);
    if (ok) {
        struct buf markdown = {0};
        sql_table_markdown(&table, output_width(), &markdown);
        print_raw(&markdown);
        buf_release(&markdown);
    }
    sql_table_release(&table);
    return ok;
}

static const char *read_query(struct invocation *invocation, struct error *err)
{
    if (!text_equal(invocation->operands.items[0], "-"))
        return invocation->operands.items[0];
    struct buf text = {0};
    bool read = file_read_all(STDIN_FILENO, "standard input", SQL_TEXT_LIMIT, &text, err);
    bool ok = (read || err->kind == ERROR_LIMIT) &&
              sql_guard_size(buf_text(&text), read ? text.length : SQL_TEXT_LIMIT + 1, err);
    const char *query = arena_take(&invocation->arena, &text);
    return ok ? query : NULL;
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct sql_request request = {
        .text = read_query(invocation, err),
        .dialect = text_equal(invocation_option(invocation, "dialect"), "cloud") ? DIALECT_CLOUD : DIALECT_SQLITE,
    };
    if (!request.text)
        return false;
    return invocation->format == FORMAT_TEXT ? print_table(request, err) : print_every_row(invocation, request, err);
}

const struct command sql_command = {
    .name = "sql",
    .operands = "QUERY",
    .summary = "Run one read-only SQL query on the history",
    .details =
        "QUERY is one SELECT or WITH statement, or - to read it from standard input. The answer is a Markdown "
        "table of at most 100 rows and 30,000 characters; --json and --csv give all of it. A query is stopped "
        "at 10 s or 256 MB. The tables are sessions, turns, checkpoints, session_files, session_refs, "
        "search_index, events, tool_requests, usage, session_tags, session_notes, commit_bindings, "
        "request_index and agent_sessions.",
    .options =
        (const struct option_info[]){
            {"dialect", "sqlite|cloud", "cloud takes the DuckDB idioms of queries for Copilot's cloud store"},
            {0},
        },
    .flags = READS_HISTORY | PRINTS_JSON | PRINTS_CSV,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
