#include "store/util/db.h"

#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUSY_TIMEOUT_MS = 10000
};

/* A parameter in the URI of a database, which SQLite keeps for us with the connection. */
#define INDEX_MARK "is_index"

static int64_t instant_of(const void *bytes, int length)
{
    struct short_text copy = {0};
    if (length > 0 && (size_t)length < sizeof copy.text)
        memcpy(copy.text, bytes, (size_t)length);
    return time_parse(copy.text);
}

/* SQLite's datetime() writes a space where we have `T`, so as plain text a bound would let in its whole day. */
static int compare_instants(void *unused, int a_length, const void *a, int b_length, const void *b)
{
    (void)unused;
    int64_t a_ms = instant_of(a, a_length), b_ms = instant_of(b, b_length);
    if (a_ms && b_ms)
        return COMPARE(a_ms, b_ms);
    int order = a_length && b_length ? memcmp(a, b, (size_t)MIN(a_length, b_length)) : 0;
    return order ? order : a_length - b_length;
}

static void iso_time_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    int64_t ms = sqlite3_value_int64(values[0]);
    if (ms > 0)
        sqlite3_result_text(context, time_iso(ms).text, -1, SQLITE_TRANSIENT);
}

static bool create_private_file(const char *path, struct error *err)
{
    /* Closing any descriptor of a file drops this process's locks on it, so an existing one is left alone. */
    struct stat status;
    if (stat(path, &status) == 0)
        return true;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd >= 0 ? close(fd) == 0 : error_from_errno(err, "create", path);
}

static sqlite3 *open_as(const char *path, const char *name, int flags, struct error *err)
{
    if ((flags & SQLITE_OPEN_CREATE) && strcmp(path, ":memory:") != 0 && !create_private_file(path, err))
        return NULL;
    struct stat status;
    if (strcmp(path, ":memory:") != 0 && stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        error_set(err, ERROR_FAILED, "cannot open %s: not a regular file", path); /* SQLite would wait for a writer */
        return NULL;
    }
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(name, &db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        error_set(err, ERROR_FAILED, "cannot open %s: %s", path, sqlite3_errmsg(db));
        sqlite3_close(db);
        return NULL;
    }
    sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
    sqlite3_create_collation(db, "instant", SQLITE_UTF8, NULL, compare_instants);
    sqlite3_create_function(db, "iso_time", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL,
                            iso_time_function, NULL, NULL);
    return db;
}

void db_count_memory(bool wanted)
{
    sqlite3_shutdown();
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, (int)wanted);
}

sqlite3 *db_open(const char *path, int flags, struct error *err)
{
    return open_as(path, path, flags, err);
}

sqlite3 *db_open_index(const char *path, const char *vfs, int flags, struct error *err)
{
    struct buf uri = {0};
    buf_puts(&uri, "file:");
    path_add_encoded(&uri, path, "");
    buf_printf(&uri, "?" INDEX_MARK "=1&vfs=%s", vfs);
    sqlite3 *db = open_as(path, uri.data, flags | SQLITE_OPEN_URI, err);
    buf_release(&uri);
    return db;
}

static enum error_kind kind_of_failure(sqlite3 *db, int code)
{
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        const char *file = db ? sqlite3_db_filename(db, "main") : NULL;
        return text_or(file, NULL) && sqlite3_uri_boolean(file, INDEX_MARK, false) ? ERROR_INDEX_CORRUPT
                                                                                   : ERROR_CORRUPT;
    }
    if (code == SQLITE_BUSY || code == SQLITE_LOCKED)
        return ERROR_BUSY;
    return code == SQLITE_INTERRUPT ? ERROR_CANCELLED : ERROR_FAILED;
}

static bool describe_failure(sqlite3 *db, int code, const char *message, struct error *err)
{
    code &= 0xff;
    enum error_kind kind = kind_of_failure(db, code);
    /* SQLite knows a full disk by ENOSPC on a write, but not by a quota or while it maps a file. */
    return error_set(err, kind, "%s: %s%s", text_or(sqlite3_db_filename(db, "main"), "database"), message,
                     code == SQLITE_IOERR ? " (is the disk full?)" : "");
}

bool db_error(sqlite3 *db, struct error *err)
{
    return describe_failure(db, sqlite3_errcode(db), sqlite3_errmsg(db), err);
}

bool db_exec(sqlite3 *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || db_error(db, err);
}

bool db_read_int(sqlite3 *db, const char *sql, int64_t *out, struct error *err)
{
    struct stmt stmt = stmt_prepare(db, sql);
    *out = stmt_next(&stmt) ? stmt_int(&stmt, 0) : 0;
    return stmt_finish(&stmt, err);
}

static void note(struct stmt *stmt, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE || stmt->failure)
        return;
    stmt->failure = code;
    stmt->message = xstrdup(sqlite3_errmsg(stmt->db));
}

struct stmt stmt_prepare(sqlite3 *db, const char *sql)
{
    struct stmt stmt = {.db = db};
    note(&stmt, sqlite3_prepare_v2(db, sql, -1, &stmt.handle, NULL));
    return stmt;
}

static int position(const struct stmt *stmt, const char *name)
{
    return sqlite3_bind_parameter_index(stmt->handle, name);
}

void stmt_bind_text(struct stmt *stmt, const char *name, const char *text)
{
    if (!stmt->failure)
        note(stmt, sqlite3_bind_text(stmt->handle, position(stmt, name), text, -1, SQLITE_STATIC));
}

void stmt_bind_blob(struct stmt *stmt, const char *name, const void *bytes, size_t length)
{
    if (!stmt->failure)
        note(stmt, sqlite3_bind_blob64(stmt->handle, position(stmt, name), bytes, length, SQLITE_STATIC));
}

void stmt_bind_int(struct stmt *stmt, const char *name, int64_t number)
{
    if (!stmt->failure)
        note(stmt, sqlite3_bind_int64(stmt->handle, position(stmt, name), number));
}

static int bind_value(sqlite3_stmt *handle, int position, const struct db_value *value)
{
    switch (value->type) {
    case DB_INT:
        return sqlite3_bind_int64(handle, position, value->integer);
    case DB_DOUBLE:
        return sqlite3_bind_double(handle, position, value->real);
    case DB_TEXT:
        return sqlite3_bind_text(handle, position, value->bytes, -1, SQLITE_STATIC);
    case DB_BLOB:
        return sqlite3_bind_blob64(handle, position, value->bytes, value->length, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(handle, position);
    }
}

void stmt_bind_at(struct stmt *stmt, int position, const struct db_value *value)
{
    if (!stmt->failure)
        note(stmt, bind_value(stmt->handle, position, value));
}

void stmt_bind_values(struct stmt *stmt, const struct db_value *values)
{
    stmt_reset(stmt);
    for (int i = 0; values[i].type != DB_END; i++)
        stmt_bind_at(stmt, i + 1, &values[i]);
}

bool stmt_next(struct stmt *stmt)
{
    if (stmt->failure)
        return false;
    int code = sqlite3_step(stmt->handle);
    note(stmt, code);
    return code == SQLITE_ROW;
}

void stmt_reset(struct stmt *stmt)
{
    sqlite3_reset(stmt->handle);
}

void stmt_run(struct stmt *stmt)
{
    while (stmt_next(stmt)) {
    }
    stmt_reset(stmt);
}

bool stmt_check(const struct stmt *stmt, struct error *err)
{
    return !stmt->failure || describe_failure(stmt->db, stmt->failure, stmt->message, err);
}

bool stmt_finish(struct stmt *stmt, struct error *err)
{
    bool ok = stmt_check(stmt, err);
    sqlite3_finalize(stmt->handle);
    free(stmt->message);
    *stmt = (struct stmt){0};
    return ok;
}

bool stmt_is_null(const struct stmt *stmt, int column)
{
    return sqlite3_column_type(stmt->handle, column) == SQLITE_NULL;
}

int64_t stmt_int(const struct stmt *stmt, int column)
{
    return sqlite3_column_int64(stmt->handle, column);
}

int64_t stmt_int_or(const struct stmt *stmt, int column, int64_t if_null)
{
    return stmt_is_null(stmt, column) ? if_null : stmt_int(stmt, column);
}

double stmt_double(const struct stmt *stmt, int column)
{
    return sqlite3_column_double(stmt->handle, column);
}

const char *stmt_text(const struct stmt *stmt, int column)
{
    return (const char *)sqlite3_column_text(stmt->handle, column);
}

const void *stmt_blob(const struct stmt *stmt, int column)
{
    return sqlite3_column_blob(stmt->handle, column);
}

size_t stmt_length(const struct stmt *stmt, int column)
{
    return (size_t)sqlite3_column_bytes(stmt->handle, column);
}

char *stmt_copy(const struct stmt *stmt, int column, struct arena *arena)
{
    return arena_strdup(arena, stmt_text(stmt, column));
}
