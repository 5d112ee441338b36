#include "store/journal/journal_file.h"

#include "store/util/file.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <stdio.h>

extern const char JOURNAL_V1_SQL[];

/* The file's user_version is how many of these it has had. */
static const char *const MIGRATIONS[] = {JOURNAL_V1_SQL};

static bool read_version(sqlite3 *db, const char *path, int64_t *version, struct error *err)
{
    if (!db_read_int(db, "PRAGMA user_version", version, err))
        return false;
    return (*version >= 0 && *version <= (int64_t)COUNT_OF(MIGRATIONS)) ||
           error_set(err, ERROR_FAILED,
                     "%s was written by a newer daybook (format %" PRId64
                     "; this one knows %zu). It was left as it is: "
                     "upgrade daybook",
                     path, *version, COUNT_OF(MIGRATIONS));
}

static bool migrate(sqlite3 *db, const char *path, struct error *err)
{
    int64_t version;
    if (!read_version(db, path, &version, err))
        return false;
    if (version == (int64_t)COUNT_OF(MIGRATIONS))
        return true;
    /* Again under the lock: another daybook may have done it meanwhile. */
    bool ok = db_exec(db, "BEGIN IMMEDIATE", err) && read_version(db, path, &version, err);
    for (size_t step = (size_t)version; ok && step < COUNT_OF(MIGRATIONS); step++)
        ok = db_exec(db, MIGRATIONS[step], err);
    char *finish = xformat("PRAGMA user_version = %zu; COMMIT", COUNT_OF(MIGRATIONS));
    ok = ok && db_exec(db, finish, err);
    free(finish);
    return ok;
}

sqlite3 *journal_file_open(const struct settings *settings, struct error *err)
{
    struct error failure = {0};
    sqlite3 *db = folder_make(settings->data_folder, &failure)
                      ? db_open(settings->journal_path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &failure)
                      : NULL;
    /* A rollback journal keeps all of it in the one file that people back up. */
    if (db && migrate(db, settings->journal_path, &failure) &&
        db_exec(db, "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON", &failure))
        return db;
    journal_file_close(db, settings, &failure);
    error_set(err, failure.kind, "%s", failure.message);
    return NULL;
}

void journal_file_close(sqlite3 *db, const struct settings *settings, struct error *err)
{
    sqlite3_close_v2(db);
    if (!err || err->kind != ERROR_CORRUPT)
        return;
    char *aside = NULL;
    for (int attempt = 1; !aside || file_exists(aside); attempt++) {
        free(aside);
        aside = xformat("%s.corrupt-%s-%d", settings->journal_path, time_local(time_now(), "%Y%m%d").text, attempt);
    }
    if (rename(settings->journal_path, aside) == 0)
        error_set(err, ERROR_FAILED, "%s. It is kept as %s, and the next write starts a new journal", err->message,
                  aside);
    err->kind = ERROR_FAILED;
    free(aside);
}
