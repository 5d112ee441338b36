#include "store/query/sql/sql_guard.h"

#include "store/query/sql/sql.h"
#include "store/query/sql/sql_token.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LONGEST_QUOTED_WORD = 40
};

static const char *const WRITING_VERBS[] = {"INSERT", "UPDATE", "DELETE", "REPLACE", NULL};
static const char *const INSPECTING_VERBS[] = {"PRAGMA", "DESCRIBE", "SHOW", ".", NULL};

bool sql_guard_size(const char *text, size_t length, struct error *err)
{
    if (length > SQL_TEXT_LIMIT)
        return error_set(err, ERROR_USAGE, "refused: the query is longer than the limit of %d KB",
                         SQL_TEXT_LIMIT / 1024);
    return !memchr(text, '\0', length) || error_set(err, ERROR_USAGE, "refused: the query holds a NUL byte");
}

static struct sql_token skip_semicolons(struct sql_token token)
{
    while (sql_token_is(token, ";"))
        token = sql_token_after(token);
    return token;
}

static bool refuse_empty(struct error *err)
{
    return error_set(err, ERROR_USAGE, "refused: the query is empty; write one SELECT or WITH statement");
}

static bool check_nothing_follows(struct sql_token token, struct error *err)
{
    return skip_semicolons(token).kind == SQL_END ||
           error_set(err, ERROR_USAGE, "refused: there is more than one statement; run one at a time");
}

static bool refuse_verb(struct sql_token verb, struct error *err)
{
    size_t length = text_floor(verb.text, MIN(verb.length, LONGEST_QUOTED_WORD));
    const char *advice = sql_token_is_one_of(verb, INSPECTING_VERBS)
                             ? "; to see a table's columns, run SELECT * FROM sessions LIMIT 0"
                             : "";
    return error_set(err, ERROR_USAGE, "refused: history is read-only, so only SELECT and WITH run, not %.*s%s",
                     (int)length, verb.text, advice);
}

/* What a WITH clause leads up to: the first word after a closing bracket that does not carry the clause on. */
static struct sql_token verb_after_with(struct sql_token token)
{
    for (int depth = 0; token.kind != SQL_END;) {
        depth += sql_token_is(token, "(") - sql_token_is(token, ")");
        bool closed = depth == 0 && sql_token_is(token, ")");
        token = sql_token_after(token);
        if (closed && !sql_token_is(token, "AS") && !sql_token_is(token, ","))
            break;
    }
    return token;
}

bool sql_guard_text(const char *sql, struct error *err)
{
    struct sql_token token = skip_semicolons(sql_token_first(sql));
    if (token.kind == SQL_END)
        return refuse_empty(err);
    if (sql_token_is(token, "WITH")) {
        struct sql_token verb = verb_after_with(token);
        if (sql_token_is_one_of(verb, WRITING_VERBS))
            return refuse_verb(verb, err);
    } else if (!sql_token_is(token, "SELECT")) {
        return refuse_verb(token, err);
    }
    while (token.kind != SQL_END && !sql_token_is(token, ";"))
        token = sql_token_after(token);
    return check_nothing_follows(token, err);
}

bool sql_guard_explain(struct query *query, sqlite3 *db, struct error *err)
{
    int code = sqlite3_errcode(db) & 0xff;
    if (query_take_denials(query) > 0 || code == SQLITE_AUTH || code == SQLITE_READONLY)
        return error_set(err, ERROR_USAGE, "refused: a query may only read history (%s)", sqlite3_errmsg(db));
    if (code == SQLITE_FULL || sqlite3_extended_errcode(db) == SQLITE_IOERR_WRITE)
        return error_set(err, ERROR_LIMIT, "stopped: a temporary file reached the limit of %d GB, or its disk is full",
                         SQL_TEMPORARY_FILE_LIMIT >> 30);
    if (code == SQLITE_NOMEM || code == SQLITE_TOOBIG)
        return error_set(err, ERROR_LIMIT, "stopped at the memory limit of %d MB (%s)", SQL_MEMORY_LIMIT >> 20,
                         sqlite3_errmsg(db));
    if (code == SQLITE_ERROR || code == SQLITE_MISMATCH)
        return error_set(err, ERROR_FAILED, "%s", sqlite3_errmsg(db));
    return db_error(db, err);
}

static bool check_prepared(sqlite3_stmt *statement, const char *tail, struct error *err)
{
    if (!statement)
        return refuse_empty(err);
    if (!sqlite3_stmt_readonly(statement) || sqlite3_stmt_isexplain(statement) || !sqlite3_column_count(statement))
        return error_set(err, ERROR_USAGE, "refused: a query may only read history");
    return check_nothing_follows(sql_token_first(tail), err);
}

sqlite3_stmt *sql_guard_prepare(struct query *query, sqlite3 *db, const char *sql, struct error *err)
{
    query_take_denials(query);
    sqlite3_stmt *statement = NULL;
    const char *tail = "";
    if (sqlite3_prepare_v2(db, sql, -1, &statement, &tail) == SQLITE_OK ? check_prepared(statement, tail, err)
                                                                        : sql_guard_explain(query, db, err))
        return statement;
    sqlite3_finalize(statement);
    return NULL;
}
