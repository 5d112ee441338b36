/* The session's own database has only the list's last state, and may be gone or locked. So each query is run again, on
 * a table in memory that holds the list so far. A query is history, and untrusted: it may touch only these tables, call
 * only cheap functions, and take only so many steps. */
#include "store/source/kit/copilot/copilot_todos.h"

#include "store/source/kit/checklist.h"
#include "store/util/db.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LONGEST_QUERY = 256 * 1024,
    STEPS_BETWEEN_CHECKS = 1000,
    MOST_CHECKS = 100
};

static const char TABLES[] =
    "CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT, description TEXT, status TEXT DEFAULT 'pending',"
    " created_at TEXT, updated_at TEXT);"
    "CREATE TABLE todo_deps (todo_id TEXT, depends_on TEXT, PRIMARY KEY (todo_id, depends_on));";

bool copilot_is_todo_query(const cJSON *arguments)
{
    const char *query = json_text(arguments, "query");
    return text_equal(text_or(json_text(arguments, "database"), "session"), "session") && query &&
           strlen(query) <= LONGEST_QUERY && text_contains_folded(query, "todos");
}

static int authorize(void *context, int action, const char *first, const char *second, const char *database,
                     const char *trigger)
{
    (void)context;
    (void)database;
    (void)trigger;
    switch (action) {
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
    case SQLITE_READ:
        return text_is_one_of(first, NAMES("todos", "todo_deps")) ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_FUNCTION:
        return text_is_one_of(second, NAMES("datetime", "current_timestamp", "like", "coalesce", "count", "lower"))
                   ? SQLITE_OK
                   : SQLITE_DENY;
    case SQLITE_SELECT:
        return SQLITE_OK;
    default:
        return SQLITE_DENY;
    }
}

static int has_run_too_long(void *checks)
{
    return ++*(int *)checks > MOST_CHECKS;
}

/* The length of the first statement, with its semicolon. */
static size_t statement_length(const char *sql)
{
    const char *at = sql;
    while (*at && *at != ';') {
        const char *closing = NULL;
        if (*at == '\'' || *at == '"')
            closing = strchr(at + 1, *at);
        else if (text_starts_with(at, "--"))
            closing = at + strcspn(at, "\n") - 1;
        at = closing ? closing + 1 : at + 1;
    }
    return (size_t)(at - sql) + (*at == ';');
}

/* One at a time, so that a statement about a table of the model's own costs only itself. */
static void run_statements(sqlite3 *db, const char *query)
{
    int checks = 0;
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, LONGEST_QUERY);
    sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 100);
    sqlite3_set_authorizer(db, authorize, NULL);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, has_run_too_long, &checks);
    for (size_t length; checks <= MOST_CHECKS && (length = statement_length(query)); query += length) {
        char *statement = xstrndup(query, length);
        sqlite3_exec(db, statement, NULL, NULL, NULL);
        free(statement);
    }
    sqlite3_progress_handler(db, 0, NULL, NULL);
}

static void load_steps(sqlite3 *db, const cJSON *steps)
{
    struct stmt insert = stmt_prepare(db, "INSERT INTO todos (id, title, status) VALUES (?, ?, ?)");
    const cJSON *step;
    cJSON_ArrayForEach (step, steps) {
        stmt_bind_values(&insert, VALUES(json_text(step, "id"), json_text(step, "title"), json_text(step, "status")));
        stmt_run(&insert);
    }
    stmt_finish(&insert, NULL);
}

void copilot_take_todo_query(struct reading *reading, const char *call_id, const char *query)
{
    sqlite3 *db = NULL;
    if (sqlite3_open(":memory:", &db) != SQLITE_OK || !db_exec(db, TABLES, NULL)) {
        sqlite3_close(db);
        return;
    }
    bool had_steps = checklist_steps(reading) != NULL;
    load_steps(db, checklist_steps(reading));
    run_statements(db, query);
    checklist_clear(reading);
    struct stmt rows = stmt_prepare(db, "SELECT id, title, status FROM todos ORDER BY rowid LIMIT 500");
    while (stmt_next(&rows))
        checklist_put(reading, text_or(stmt_text(&rows, 0), stmt_text(&rows, 1)), stmt_text(&rows, 1),
                      stmt_text(&rows, 2));
    stmt_finish(&rows, NULL);
    sqlite3_close(db);
    if (had_steps || checklist_steps(reading))
        checklist_record(reading, call_id);
}
