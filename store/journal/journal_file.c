#include "store/journal/journal_file.h"

#include "store/journal/journal_backup.h"
#include "store/journal/journal_news.h"
#include "store/journal/journal_restore.h"
#include "store/util/file.h"
#include "store/util/number.h"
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

static sqlite3 *open_migrated(const struct settings *settings, struct error *err)
{
    sqlite3 *db = folder_make(settings->data_folder, err)
                      ? db_open(settings->journal_path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err)
                      : NULL;
    /* A rollback journal keeps all of it in the one file that people back up. */
    if (db && migrate(db, settings->journal_path, err) &&
        db_exec(db, "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON", err))
        return db;
    sqlite3_close_v2(db);
    return NULL;
}

static sqlite3 *open_checked(const struct settings *settings, struct error *err)
{
    sqlite3 *db = open_migrated(settings, err);
    if (db && journal_track_removals(db, err) &&
        (backup_is_vouched_for(settings) || journal_reconcile(settings, db, false, err)))
        return db;
    sqlite3_close_v2(db);
    return NULL;
}

sqlite3 *journal_file_open(const struct settings *settings, struct error *err)
{
    struct error failure = {0};
    sqlite3 *db = open_checked(settings, &failure);
    if (!db && failure.kind == ERROR_CORRUPT && journal_file_set_aside(settings, &failure)) {
        journal_news_add(settings, "%s", failure.message);
        db = open_checked(settings, &failure);
    }
    if (!db)
        error_set(err, failure.kind == ERROR_CORRUPT ? ERROR_FAILED : failure.kind, "%s", failure.message);
    return db;
}

/* Up to the first row that cannot be read. */
static void copy_rows(sqlite3 *from, sqlite3 *to, const char *table)
{
    char *select = xformat("SELECT * FROM %s", table);
    struct stmt rows = stmt_prepare(from, select);
    int columns = sqlite3_column_count(rows.handle);
    struct buf insert = {0};
    buf_printf(&insert, "INSERT OR IGNORE INTO %s VALUES (?", table);
    buf_repeat(&insert, ", ?", columns - 1);
    buf_putc(&insert, ')');
    struct stmt copy = stmt_prepare(to, insert.data);
    while (!copy.failure && stmt_next(&rows)) {
        for (int column = 0; column < columns; column++)
            sqlite3_bind_value(copy.handle, column + 1, sqlite3_column_value(rows.handle, column));
        stmt_run(&copy);
    }
    stmt_finish(&copy, NULL);
    stmt_finish(&rows, NULL);
    buf_release(&insert);
    free(select);
}

/* Damage to one table must not cost the others: without its marks, hidden sessions would show again. */
static int64_t rescue(const struct settings *settings, const char *damaged)
{
    static const char FINISH[] = "DELETE FROM remembered WHERE name = '" FOLLOWS_BACKUP_KEY
                                 "';"
                                 "INSERT OR REPLACE INTO remembered VALUES ('" DAMAGED_KEY "', ''); COMMIT";
    sqlite3 *from = db_open(damaged, SQLITE_OPEN_READONLY, NULL), *to = from ? open_migrated(settings, NULL) : NULL;
    int64_t rescued = 0;
    if (to && db_exec(to, "BEGIN IMMEDIATE", NULL)) {
        struct stmt tables = stmt_prepare(to, "SELECT name FROM sqlite_master WHERE type = 'table'");
        while (stmt_next(&tables))
            copy_rows(from, to, stmt_text(&tables, 0));
        stmt_finish(&tables, NULL);
        db_read_int(to, "SELECT (SELECT count(*) FROM mark) + (SELECT count(*) FROM log_entry)", &rescued, NULL);
        rescued = db_exec(to, FINISH, NULL) ? rescued : 0;
    }
    sqlite3_close(from);
    sqlite3_close(to);
    return rescued;
}

bool journal_file_set_aside(const struct settings *settings, struct error *damage)
{
    char *aside = NULL;
    for (int attempt = 1; !aside || file_exists(aside); attempt++) {
        free(aside);
        aside = xformat("%s" DAMAGED_JOURNAL_MARK "%s-%d", settings->journal_path,
                        time_local(time_now(), "%Y%m%d").text, attempt);
    }
    bool moved = rename(settings->journal_path, aside) == 0;
    if (moved)
        error_set(damage, ERROR_FAILED, "%s. It is kept as %s, and a new journal has what could still be read: %s",
                  damage->message, aside, number_of(rescue(settings, aside), "record").text);
    damage->kind = ERROR_FAILED;
    free(aside);
    return moved;
}
