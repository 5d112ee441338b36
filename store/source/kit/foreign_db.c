#include "store/source/kit/foreign_db.h"

#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

enum {
    BUSY_TIMEOUT_MS = 500
};

/* A plain read-only open of a WAL database creates -wal and -shm and leaves them, so the files decide the way in. */
enum access {
    ACCESS_LOCKING,   /* rollback journal */
    ACCESS_SHARED,    /* -wal and -shm: its owner has it open, or crashed */
    ACCESS_IMMUTABLE, /* closed cleanly */
    ACCESS_PRIVATE,   /* -wal alone, as in a backup: its index, which -shm would hold, is built in our memory */
};

static _Thread_local struct {
    sqlite3 *db;
    char *path;
    enum access access;
    uint64_t stamp;
} kept;

void foreign_db_close(void)
{
    sqlite3_close_v2(kept.db);
    free(kept.path);
    memset(&kept, 0, sizeof kept);
}

static bool stat_beside(const char *path, const char *suffix, struct stat *status)
{
    char *beside = xformat("%s%s", path, suffix);
    bool found = stat(beside, status) == 0;
    free(beside);
    return found;
}

/* Changes when the connection can no longer be trusted to follow the file. */
static uint64_t look(const char *path, enum access *access)
{
    struct stat status = {0}, log, other;
    stat(path, &status);
    /* SQLite would delete the -wal of an empty database. */
    if (!status.st_size || !stat_beside(path, "-wal", &log)) {
        *access = status.st_size && stat_beside(path, "-journal", &other) ? ACCESS_LOCKING : ACCESS_IMMUTABLE;
        return hash_mix(file_stamp(&status), *access);
    }
    if (stat_beside(path, "-shm", &other)) {
        *access = ACCESS_SHARED;
        return hash_mix((uint64_t)status.st_ino, (uint64_t)log.st_ino);
    }
    *access = ACCESS_PRIVATE;
    /* Not the log's change time: run as root, SQLite resets that file's owner whenever it is opened. */
    return hash_mix(hash_mix(file_stamp(&status), (uint64_t)log.st_size), (uint64_t)file_modified_ms(&log));
}

static int allow_only_reads_of(void *context, int action, const char *table, const char *column, const char *schema,
                               const char *trigger)
{
    (void)column, (void)schema, (void)trigger;
    const char *const *tables = context;
    if (action == SQLITE_READ)
        return text_equal(table, "sqlite_master") || text_is_one_of(table, tables) ? SQLITE_OK : SQLITE_DENY;
    bool harmless = action == SQLITE_SELECT || action == SQLITE_FUNCTION || action == SQLITE_TRANSACTION;
    return harmless ? SQLITE_OK : SQLITE_DENY;
}

/* In exclusive mode SQLite needs no -shm. That mode takes a lock which a read-only file cannot have, and which would
 * shut out the file's owner; so ACCESS_PRIVATE goes without locks, and looks afterwards whether the files changed. */
static bool open_kept(const char *path, struct error *err)
{
    static const char *const PARAMETERS[] = {[ACCESS_LOCKING] = "",
                                             [ACCESS_SHARED] = "&readonly_shm=1",
                                             [ACCESS_IMMUTABLE] = "&immutable=1",
                                             [ACCESS_PRIVATE] = "&vfs=unix-none"};
    struct buf uri = {0};
    buf_puts(&uri, "file:");
    path_add_encoded(&uri, path, "/");
    buf_printf(&uri, "?mode=ro%s", PARAMETERS[kept.access]);
    int code = sqlite3_open_v2(uri.data, &kept.db, SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_READONLY, NULL);
    buf_release(&uri);
    if (code != SQLITE_OK)
        return error_set(err, ERROR_FAILED, "cannot open %s: %s", path, sqlite3_errmsg(kept.db));
    sqlite3_busy_timeout(kept.db, BUSY_TIMEOUT_MS);
    sqlite3_db_config(kept.db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(kept.db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(kept.db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return kept.access != ACCESS_PRIVATE || db_exec(kept.db, "PRAGMA locking_mode = EXCLUSIVE", err);
}

static bool read_in_transaction(const char *const tables[], foreign_db_reader *reader, void *context, struct error *err)
{
    sqlite3_set_authorizer(kept.db, allow_only_reads_of, (void *)tables);
    /* Reading the schema here takes the lock, so that "no such table" later never means "locked". */
    if (!db_exec(kept.db, "BEGIN; SELECT 1 FROM sqlite_master LIMIT 1", err) || !reader(kept.db, context, err))
        return false;
    sqlite3_exec(kept.db, "ROLLBACK", NULL, NULL, NULL);
    return true;
}

bool foreign_db_read(const char *path, const char *const tables[], foreign_db_reader *reader, void *context,
                     struct error *err)
{
    enum access access;
    uint64_t stamp = look(path, &access);
    bool ok = true;
    if (!kept.db || stamp != kept.stamp || !text_equal(path, kept.path)) {
        foreign_db_close();
        kept.path = xstrdup(path);
        kept.access = access;
        kept.stamp = stamp;
        ok = open_kept(path, err);
    }
    ok = ok && read_in_transaction(tables, reader, context, err);
    bool took_no_lock = kept.access == ACCESS_IMMUTABLE || kept.access == ACCESS_PRIVATE;
    if (took_no_lock && look(path, &access) != stamp)
        ok = error_set(err, ERROR_BUSY, "%s: it was written to while it was read", path);
    if (!ok)
        foreign_db_close();
    return ok;
}

bool foreign_db_has_column(sqlite3 *db, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(db, "main", table, column, NULL, NULL, NULL, NULL, NULL) == SQLITE_OK;
}

char *foreign_db_columns(sqlite3 *db, const char *columns, const char *table)
{
    struct buf list = {0};
    for (size_t length; *(columns += strspn(columns, ", ")); columns += length) {
        length = strcspn(columns, ", ");
        char *column = xstrndup(columns, length);
        buf_printf(&list, "%s%s%s", list.length ? ", " : "", foreign_db_has_column(db, table, column) ? "" : "NULL AS ",
                   column);
        free(column);
    }
    return buf_detach(&list);
}

struct stmt foreign_db_select(sqlite3 *db, const char *columns, const char *table, const char *rest)
{
    bool present = foreign_db_has_column(db, table, NULL); /* which asks for the table alone */
    char *list = foreign_db_columns(db, columns, table);
    /* The stand-in for a missing table has its columns, so that the rest of the statement means the same. */
    char *sql = present ? xformat("SELECT %s FROM %s %s", list, table, rest)
                        : xformat("SELECT * FROM (SELECT %s WHERE 0) AS %s %s", list, table, rest);
    struct stmt stmt = stmt_prepare(db, sql);
    free(sql);
    free(list);
    return stmt;
}

const char *foreign_db_text(const struct stmt *stmt, int column, struct arena *arena)
{
    const char *text = stmt_text(stmt, column);
    if (!text)
        return NULL;
    struct buf valid = {0};
    text_add_valid(&valid, text, stmt_length(stmt, column));
    return arena_take(arena, &valid);
}

int64_t foreign_db_time(const struct stmt *stmt, int column)
{
    return time_parse(stmt_text(stmt, column));
}

uint64_t foreign_db_hash_row(const struct stmt *stmt)
{
    uint64_t hash = 0;
    for (int column = 0; column < sqlite3_column_count(stmt->handle); column++) {
        const char *text = stmt_text(stmt, column);
        hash = text ? hash_bytes(text, stmt_length(stmt, column), hash) : hash_mix(hash, 1);
    }
    return hash;
}
