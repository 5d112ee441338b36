#include "store/source/kit/foreign_db.h"

#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    BUSY_TIMEOUT_MS = 500,
    COPY_BLOCK = 256 * 1024
};

/* A plain read-only open of a WAL database creates -wal and -shm and leaves them, so the files decide the way in. */
enum access {
    ACCESS_LOCKING,   /* rollback journal */
    ACCESS_SHARED,    /* -wal and -shm: its owner has it open, or crashed */
    ACCESS_IMMUTABLE, /* closed cleanly */
    ACCESS_COPY,      /* -wal alone, which only a writable copy can replay */
};

static _Thread_local struct {
    sqlite3 *db;
    char *path, *copy_folder;
    enum access access;
    uint64_t stamp;
} kept;

void foreign_db_close(void)
{
    sqlite3_close_v2(kept.db);
    if (kept.copy_folder)
        folder_remove(kept.copy_folder);
    free(kept.copy_folder);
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
    if (!stat_beside(path, "-wal", &log)) {
        *access = stat_beside(path, "-journal", &other) ? ACCESS_LOCKING : ACCESS_IMMUTABLE;
        return hash_mix(file_stamp(&status), *access);
    }
    *access = stat_beside(path, "-shm", &other) ? ACCESS_SHARED : ACCESS_COPY;
    return *access == ACCESS_SHARED ? hash_mix((uint64_t)status.st_ino, (uint64_t)log.st_ino)
                                    : hash_mix(file_stamp(&status), file_stamp(&log));
}

static bool copy_file(const char *path, const char *suffix, const char *copy, struct error *err)
{
    char *from_path = xformat("%s%s", path, suffix), *to_path = xformat("%s%s", copy, suffix);
    char *block = xmalloc(COPY_BLOCK);
    int from = file_open(from_path, err), to = open(to_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    ssize_t got = -1;
    while (from >= 0 && to >= 0 && (got = read(from, block, COPY_BLOCK)) > 0 &&
           file_write_all(to, block, (size_t)got)) {
    }
    if (got != 0 && from >= 0)
        error_from_errno(err, "copy", from_path);
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    free(block);
    free(to_path);
    free(from_path);
    return got == 0;
}

static bool open_kept(const char *path, struct error *err)
{
    static const char *const PARAMETERS[] = {[ACCESS_LOCKING] = "mode=ro",
                                             [ACCESS_SHARED] = "mode=ro&readonly_shm=1",
                                             [ACCESS_IMMUTABLE] = "mode=ro&immutable=1",
                                             [ACCESS_COPY] = "mode=rw"};
    char *copy = NULL;
    if (kept.access == ACCESS_COPY) {
        kept.copy_folder = folder_make_temporary("database", err);
        copy = kept.copy_folder ? path_join(kept.copy_folder, path_name(path)) : NULL;
        if (!copy || !copy_file(path, "", copy, err) || !copy_file(path, "-wal", copy, err)) {
            free(copy);
            return false;
        }
    }
    struct buf uri = {0};
    buf_puts(&uri, "file:");
    path_add_encoded(&uri, copy ? copy : path, "/");
    buf_printf(&uri, "?%s", PARAMETERS[kept.access]);
    int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | (copy ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    bool ok = sqlite3_open_v2(uri.data, &kept.db, flags, NULL) == SQLITE_OK ||
              error_set(err, ERROR_FAILED, "cannot open %s: %s", path, sqlite3_errmsg(kept.db));
    buf_release(&uri);
    free(copy);
    if (ok) {
        sqlite3_busy_timeout(kept.db, BUSY_TIMEOUT_MS);
        sqlite3_db_config(kept.db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
        sqlite3_db_config(kept.db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    }
    return ok;
}

bool foreign_db_read(const char *path, foreign_db_reader *reader, void *context, struct error *err)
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
    /* Reading the schema here takes the lock, so that "no such table" below never means "locked". */
    ok = ok && db_exec(kept.db, "BEGIN; SELECT 1 FROM sqlite_master LIMIT 1", err) && reader(kept.db, context, err);
    if (ok)
        sqlite3_exec(kept.db, "ROLLBACK", NULL, NULL, NULL);
    if (kept.access == ACCESS_IMMUTABLE && look(path, &access) != stamp)
        ok = error_set(err, ERROR_BUSY, "%s: it was written to while it was read", path);
    if (!ok)
        foreign_db_close();
    return ok;
}

bool foreign_db_has_column(sqlite3 *db, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(db, "main", table, column, NULL, NULL, NULL, NULL, NULL) == SQLITE_OK;
}

struct stmt foreign_db_select(sqlite3 *db, const char *columns, const char *table, const char *rest)
{
    bool present = foreign_db_has_column(db, table, NULL); /* which asks for the table alone */
    struct buf list = {0};
    for (size_t length; *(columns += strspn(columns, ", ")); columns += length) {
        length = strcspn(columns, ", ");
        char *column = xstrndup(columns, length);
        buf_printf(&list, "%s%s%s", list.length ? ", " : "", foreign_db_has_column(db, table, column) ? "" : "NULL AS ",
                   column);
        free(column);
    }
    /* The stand-in for a missing table has its columns, so that the rest of the statement means the same. */
    char *sql = present ? xformat("SELECT %s FROM %s %s", buf_text(&list), table, rest)
                        : xformat("SELECT * FROM (SELECT %s WHERE 0) AS %s %s", buf_text(&list), table, rest);
    struct stmt stmt = stmt_prepare(db, sql);
    free(sql);
    buf_release(&list);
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
