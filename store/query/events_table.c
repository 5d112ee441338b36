#include "store/query/events_table.h"

#include "store/util/text.h"

#include <string.h>

enum {
    SESSION_COLUMN,
    TIME_COLUMN,
    TYPE_COLUMN,
    FIRST_SPARSE_COLUMN /* from here on, each is NULL for most types */
};

enum {
    ARGUMENTS_BEFORE_COLUMNS = 3, /* SQLite's own: the module, the database and the table */
    EVENTS_PER_SESSION = 200
};

/* So high that the planner starts from the other table whenever that tells the session. */
static const double COST_OF_ALL = 1e15;

struct events_table {
    sqlite3_vtab base;
    sqlite3 *db;
    struct arena arena;
    struct strings columns;
    sqlite3_stmt *spare; /* a subquery opens a cursor for each outer row, and need not prepare each time */
};

struct events_cursor {
    sqlite3_vtab_cursor base;
    sqlite3_stmt *rows; /* the columns, then the event's id */
    bool at_end;
};

static struct events_table *table_of(const sqlite3_vtab_cursor *cursor)
{
    return (struct events_table *)cursor->pVtab;
}

static int disconnect_table(sqlite3_vtab *base)
{
    struct events_table *table = (struct events_table *)base;
    sqlite3_finalize(table->spare);
    LIST_RELEASE(table->columns);
    arena_release(&table->arena);
    free(table);
    return SQLITE_OK;
}

static int connect_table(sqlite3 *db, void *unused, int count, const char *const *arguments, sqlite3_vtab **out,
                         char **message)
{
    (void)unused, (void)message;
    struct events_table *table = xcalloc(1, sizeof *table);
    table->db = db;
    struct buf declared = {0};
    for (int i = ARGUMENTS_BEFORE_COLUMNS; i < count; i++) {
        buf_join(&declared, ", ", arguments[i]);
        LIST_ADD(table->columns, arena_strndup(&table->arena, arguments[i], strcspn(arguments[i], " ")));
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
static int create_table(sqlite3 *db, void *unused, int count, const char *const *arguments, sqlite3_vtab **out,
                        char **message)
{
    return connect_table(db, unused, count, arguments, out, message);
}

static bool fails_for_null(unsigned char operation)
{
    switch (operation) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_NE:
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
    case SQLITE_INDEX_CONSTRAINT_LIKE:
    case SQLITE_INDEX_CONSTRAINT_GLOB:
    case SQLITE_INDEX_CONSTRAINT_ISNOTNULL:
        return true;
    default:
        return false;
    }
}

static bool is_lookup(sqlite3_index_info *plan, int place)
{
    const struct sqlite3_index_constraint *constraint = &plan->aConstraint[place];
    return constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
           (constraint->iColumn == SESSION_COLUMN || constraint->iColumn == TYPE_COLUMN) &&
           sqlite3_stricmp(sqlite3_vtab_collation(plan, place), "BINARY") == 0;
}

/* The conditions only spare the view work: a session's key narrows each of its parts, and a type or a column that must
 * have a value rules out whole parts. SQLite still checks every row that comes back. */
static void add_conditions(const struct events_table *table, sqlite3_index_info *plan, struct buf *sql)
{
    int parameters = 0;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        if (!constraint->usable)
            continue;
        if (constraint->iColumn >= FIRST_SPARSE_COLUMN && fails_for_null(constraint->op))
            buf_printf(sql, " AND %s IS NOT NULL", table->columns.items[constraint->iColumn]);
        if (!is_lookup(plan, i))
            continue;
        buf_printf(sql, " AND %s = ?", table->columns.items[constraint->iColumn]);
        plan->aConstraintUsage[i].argvIndex = ++parameters;
        if (constraint->iColumn == SESSION_COLUMN) {
            plan->estimatedCost = EVENTS_PER_SESSION;
            plan->estimatedRows = EVENTS_PER_SESSION;
        }
    }
}

/* A plan is the statement to run on the view. */
static int make_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const struct events_table *table = (struct events_table *)base;
    struct buf sql = {0};
    buf_puts(&sql, "SELECT ");
    for (size_t column = 0; column < table->columns.count; column++) {
        bool is_used = plan->colUsed >> column & 1;
        buf_printf(&sql, "%s, ", is_used ? table->columns.items[column] : "NULL");
    }
    buf_puts(&sql, "id FROM temp.event_rows WHERE true");
    plan->estimatedCost = COST_OF_ALL;
    plan->estimatedRows = (sqlite3_int64)COST_OF_ALL;
    add_conditions(table, plan, &sql);
    plan->idxStr = sqlite3_mprintf("%s", buf_text(&sql));
    plan->needToFreeIdxStr = true;
    buf_release(&sql);
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    (void)base;
    struct events_cursor *cursor = xcalloc(1, sizeof *cursor);
    *out = &cursor->base;
    return SQLITE_OK;
}

static void give_back_statement(struct events_cursor *cursor)
{
    struct events_table *table = table_of(&cursor->base);
    if (!cursor->rows)
        return;
    sqlite3_reset(cursor->rows);
    sqlite3_finalize(table->spare);
    table->spare = cursor->rows;
    cursor->rows = NULL;
}

static int take_statement(struct events_cursor *cursor, const char *sql)
{
    struct events_table *table = table_of(&cursor->base);
    give_back_statement(cursor);
    if (!table->spare || !text_equal(sqlite3_sql(table->spare), sql))
        return sqlite3_prepare_v2(table->db, sql, -1, &cursor->rows, NULL);
    cursor->rows = table->spare;
    table->spare = NULL;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    give_back_statement((struct events_cursor *)base);
    free(base);
    return SQLITE_OK;
}

static int pass_on_failure(struct events_table *table, int code)
{
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s", sqlite3_errmsg(table->db));
    return code;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct events_cursor *cursor = (struct events_cursor *)base;
    int code = sqlite3_step(cursor->rows);
    cursor->at_end = code != SQLITE_ROW;
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return SQLITE_OK;
    return pass_on_failure(table_of(base), code);
}

static int start_rows(sqlite3_vtab_cursor *base, int unused, const char *sql, int count, sqlite3_value **values)
{
    (void)unused;
    struct events_cursor *cursor = (struct events_cursor *)base;
    int code = take_statement(cursor, sql);
    for (int i = 0; code == SQLITE_OK && i < count; i++)
        code = sqlite3_bind_value(cursor->rows, i + 1, values[i]);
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
    sqlite3_result_value(context, sqlite3_column_value(((struct events_cursor *)base)->rows, column));
    return SQLITE_OK;
}

/* By this SQLite tells a row that two sides of an OR both found. */
static int give_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    *id = sqlite3_column_int64(((struct events_cursor *)base)->rows, (int)table_of(base)->columns.count);
    return SQLITE_OK;
}

bool events_table_register(sqlite3 *db, struct error *err)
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
    return sqlite3_create_module(db, "events_by_session", &MODULE, NULL) == SQLITE_OK || db_error(db, err);
}
