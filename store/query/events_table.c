#include "store/query/events_table.h"

#include "store/query/events_plan.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_ROWS_REPEATED = 200 * 1000,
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
    struct events_memory *memory;
    struct arena arena;
    struct event_columns columns;
    LIST(sqlite3_stmt *) spares;
};

struct events_cursor {
    sqlite3_vtab_cursor base;
    sqlite3_stmt *rows; /* the columns, then row_id and is_end */
    bool at_end, is_repeating;

    /* Where the rows come from a kept answer. If that has only their ids, `rows` fetches one at a time. */
    struct event_answer *answer;
    bool by_index;
    struct place_range ahead; /* the rows still to come: in the answer's index, or else in the answer itself */
    size_t place;             /* of the current row in the answer */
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

static int connect_table(sqlite3 *db, void *memory, int count, const char *const *arguments, sqlite3_vtab **out,
                         char **message)
{
    (void)message;
    struct events_table *table = xcalloc(1, sizeof *table);
    table->db = db;
    table->memory = memory;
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
static int create_table(sqlite3 *db, void *memory, int count, const char *const *arguments, sqlite3_vtab **out,
                        char **message)
{
    return connect_table(db, memory, count, arguments, out, message);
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

static void leave_answer(struct events_cursor *cursor)
{
    if (cursor->answer)
        cursor->answer->readers--;
    cursor->answer = NULL;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    struct events_cursor *cursor = (struct events_cursor *)base;
    give_back_statement(cursor);
    leave_answer(cursor);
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

/* One number for the statement's row_id and is_end. */
static int64_t event_id(const struct events_cursor *cursor)
{
    int after_columns = (int)table_of(&cursor->base)->columns.count;
    uint64_t row = (uint64_t)sqlite3_column_int64(cursor->rows, after_columns);
    return (int64_t)(2 * row + (uint64_t)sqlite3_column_int(cursor->rows, after_columns + 1));
}

/* The statement's last two parameters are row_id and is_end. */
static int fetch_event(sqlite3_stmt *rows, int64_t id)
{
    int last = sqlite3_bind_parameter_count(rows);
    sqlite3_reset(rows);
    sqlite3_bind_int64(rows, last - 1, id / 2);
    sqlite3_bind_int64(rows, last, id % 2);
    return sqlite3_step(rows);
}

static int step_in_answer(struct events_cursor *cursor)
{
    const struct event_answer *answer = cursor->answer;
    if (cursor->ahead.start == cursor->ahead.end)
        return SQLITE_DONE;
    size_t next = cursor->ahead.start++;
    cursor->place = cursor->by_index ? (size_t)answer->index.rows.items[next].row : next;
    if (answer->is_too_large)
        return fetch_event(cursor->rows, answer->ids.items[cursor->place]);
    return SQLITE_ROW;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct events_cursor *cursor = (struct events_cursor *)base;
    struct events_memory *memory = table_of(base)->memory;
    if (cursor->is_repeating && memory->may_give_up && ++memory->rows_repeated > MOST_ROWS_REPEATED) {
        memory->gave_up = true;
        return SQLITE_ABORT;
    }
    int code = cursor->answer ? step_in_answer(cursor) : sqlite3_step(cursor->rows);
    cursor->at_end = code != SQLITE_ROW;
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return SQLITE_OK;
    return pass_on_failure(table_of(base), code);
}

/* A plan with its values. */
struct event_question {
    int route;
    const char *sql;
    int count; /* of the statement's own values */
    sqlite3_value **values;
};

static uint64_t hash_question(const struct event_question *question)
{
    uint64_t hash = hash_mix(hash_text(question->sql), (uint64_t)question->route);
    for (int i = 0; i < question->count; i++) {
        hash = hash_mix(hash, (uint64_t)sqlite3_value_type(question->values[i]));
        const char *text = (const char *)sqlite3_value_text(question->values[i]);
        if (text)
            hash = hash_bytes(text, (size_t)sqlite3_value_bytes(question->values[i]), hash);
    }
    return hash;
}

static int read_answer(struct events_cursor *cursor, const struct event_question *question, struct event_answer *answer)
{
    const struct event_columns *columns = &table_of(&cursor->base)->columns;
    int code = run_statement(cursor, question->sql, question->count, question->values);
    if (code != SQLITE_OK)
        return code;
    if (cursor->by_index)
        answer->index.kind = columns->items[question->route].kind;
    while ((code = sqlite3_step(cursor->rows)) == SQLITE_ROW) {
        event_answer_add_row(answer, event_id(cursor), cursor->rows, columns->count);
        if (cursor->by_index)
            value_index_add(&answer->index, sqlite3_column_value(cursor->rows, question->route),
                            (int64_t)answer->ids.count - 1);
    }
    value_index_sort(&answer->index);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

/* Most questions come once, so an answer is kept only from the second time, or where a join needs its index. `*out` is
 * NULL until then. */
static int find_answer(struct events_cursor *cursor, const struct event_question *question, struct event_answer **out)
{
    struct event_answers *answers = &table_of(&cursor->base)->memory->answers;
    uint64_t hash = hash_question(question);
    *out = event_answers_find(answers, hash);
    if (*out || !(cursor->by_index || event_answers_was_asked(answers, hash)))
        return SQLITE_OK;
    struct event_answer *answer = event_answer_new(hash);
    int code = read_answer(cursor, question, answer);
    if (code != SQLITE_OK) {
        event_answer_free(answer);
        return code;
    }
    event_answers_keep(answers, answer);
    *out = answer;
    return SQLITE_OK;
}

static int ask(struct events_cursor *cursor, const struct event_question *question)
{
    struct event_answer *answer;
    int code = find_answer(cursor, question, &answer);
    if (code != SQLITE_OK)
        return code;
    cursor->is_repeating = answer && !cursor->by_index;
    if (!answer || (answer->is_too_large && !cursor->by_index))
        return run_statement(cursor, question->sql, question->count, question->values);

    cursor->answer = answer;
    answer->readers++;
    cursor->ahead = (struct place_range){0, answer->ids.count};
    if (cursor->by_index)
        cursor->ahead = value_index_search(&answer->index, question->values[question->count]);
    if (!answer->is_too_large)
        return SQLITE_OK;
    char *of_one_event = xformat("%s AND row_id = ? AND is_end = ?", question->sql);
    code = run_statement(cursor, of_one_event, question->count, question->values);
    free(of_one_event);
    return code;
}

static int start_rows(sqlite3_vtab_cursor *base, int route, const char *sql, int count, sqlite3_value **values)
{
    struct events_cursor *cursor = (struct events_cursor *)base;
    leave_answer(cursor);
    cursor->by_index = route != ROUTE_DIRECT;
    int code = ask(cursor, &(struct event_question){route, sql, cursor->by_index ? count - 1 : count, values});
    if (code != SQLITE_OK)
        return pass_on_failure(table_of(base), code);
    return next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((struct events_cursor *)base)->at_end;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const struct events_cursor *cursor = (struct events_cursor *)base;
    const struct event_answer *answer = cursor->answer;
    sqlite3_value *value;
    if (answer && !answer->is_too_large)
        value = answer->values.items[cursor->place * table_of(base)->columns.count + (size_t)column];
    else
        value = sqlite3_column_value(cursor->rows, column);
    if (value)
        sqlite3_result_value(context, value);
    return SQLITE_OK;
}

/* By this SQLite tells a row that two sides of an OR both found. */
static int give_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const struct events_cursor *cursor = (struct events_cursor *)base;
    *id = cursor->answer ? cursor->answer->ids.items[cursor->place] : event_id(cursor);
    return SQLITE_OK;
}

bool events_table_register(sqlite3 *db, struct events_memory *memory, struct error *err)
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
    return sqlite3_create_module(db, "events_by_session", &MODULE, memory) == SQLITE_OK || db_error(db, err);
}
