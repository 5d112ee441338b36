#include "store/journal/journal_restore.h"

#include "store/journal/journal_backup.h"
#include "store/journal/journal_news.h"
#include "store/util/map.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>

/* A removal is remembered by hash, so that its text is gone. The second hash is for a copy that masking has changed. */
static const char TRACK_REMOVALS[] =
    "CREATE TEMP TRIGGER note_removal AFTER DELETE ON mark BEGIN"
    " INSERT OR REPLACE INTO remembered VALUES (removal_key(old.session_id, old.kind, old.value), ''),"
    "  (removal_key(old.session_id, old.kind, old.time_ms), '');"
    " END;"
    "CREATE TEMP TRIGGER forget_removal AFTER INSERT ON mark BEGIN"
    " DELETE FROM remembered WHERE name = removal_key(new.session_id, new.kind, new.value);"
    " END";

#define WAS_REMOVED "(?6 AND EXISTS (SELECT 1 FROM remembered WHERE name = removal_key(?1, ?2, ?3)))"

/* Each row that `select` gives of the backup is bound to `write` on the journal, followed by whether that is ahead.
 * Of two rival marks the later holds. */
static const struct join_step {
    const char *select, *write;
    bool counts;
} JOIN_STEPS[] = {
    {"SELECT * FROM mark", "DELETE FROM" RIVAL_MARKS " AND time_ms <= ?5 AND NOT ?6", false},
    {"SELECT * FROM mark ORDER BY rowid",
     "INSERT OR IGNORE INTO mark SELECT ?1, ?2, ?3, ?4, ?5"
     " WHERE NOT " WAS_REMOVED " AND NOT EXISTS (SELECT 1 FROM" RIVAL_MARKS ")",
     true},
    {"SELECT * FROM log_entry", "INSERT OR IGNORE INTO log_entry SELECT ?1, ?2, ?3 WHERE ?4 NOT NULL", true},
    {"SELECT * FROM log_entry", /* those whose id another entry has taken */
     "INSERT INTO log_entry SELECT NULL, ?2, ?3 WHERE ?4 NOT NULL"
     " AND NOT EXISTS (SELECT 1 FROM log_entry WHERE id = ?1 AND session_id = ?2 AND entry = ?3)"
     " AND NOT EXISTS (SELECT 1 FROM log_entry WHERE session_id = ?2 AND entry = ?3)",
     true},
    {"SELECT * FROM remembered",
     "INSERT OR REPLACE INTO remembered SELECT ?1, ?2"
     " WHERE NOT ?3 AND NOT EXISTS (SELECT 1 FROM remembered WHERE name = ?1 AND value = ?2)",
     false},
};

static void removal_key(sqlite3_context *context, int count, sqlite3_value **values)
{
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = hash_mix(hash, hash_text((const char *)sqlite3_value_text(values[i])));
    sqlite3_result_text(context, xformat("removed.%016" PRIx64, hash), -1, free);
}

bool journal_track_removals(sqlite3 *db, struct error *err)
{
    sqlite3_create_function(db, "removal_key", 3, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL,
                            removal_key, NULL, NULL);
    return db_exec(db, "PRAGMA temp_store = MEMORY", err) && db_exec(db, TRACK_REMOVALS, err);
}

static bool check_whole(sqlite3 *db, struct error *err)
{
    int64_t whole;
    return db_read_int(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check(1)", &whole, err) &&
           (whole || error_set(err, ERROR_CORRUPT, "%s: the file is damaged", sqlite3_db_filename(db, "main")));
}

/* NULL if it is damaged. */
static sqlite3 *open_backup(const struct backup *backup)
{
    int64_t rows;
    sqlite3 *db = db_open(backup->path, SQLITE_OPEN_READONLY, NULL);
    if (db && check_whole(db, NULL) && db_read_int(db, "SELECT 1 FROM mark, log_entry, remembered", &rows, NULL))
        return db;
    sqlite3_close(db);
    return NULL;
}

static bool join_rows(sqlite3 *backup, sqlite3 *db, const struct join_step *step, bool is_ahead, int64_t *restored,
                      struct error *err)
{
    struct stmt rows = stmt_prepare(backup, step->select), write = stmt_prepare(db, step->write);
    int columns = sqlite3_column_count(rows.handle);
    while (!write.failure && stmt_next(&rows)) {
        for (int column = 0; column < columns; column++)
            sqlite3_bind_value(write.handle, column + 1, sqlite3_column_value(rows.handle, column));
        sqlite3_bind_int(write.handle, columns + 1, is_ahead);
        stmt_run(&write);
        *restored += step->counts ? sqlite3_changes(db) : 0;
    }
    stmt_finish(&rows, NULL);
    return stmt_finish(&write, err);
}

static bool note_loss(sqlite3 *db, struct error *err)
{
    struct stmt put = stmt_prepare(db, "INSERT OR REPLACE INTO remembered VALUES ('" LOST_AT_KEY "', ?1)");
    stmt_bind_values(&put, VALUES(time_now()));
    stmt_run(&put);
    return stmt_finish(&put, err);
}

static bool read_followed(sqlite3 *db, int64_t *number, struct error *err)
{
    return db_read_int(db, "SELECT value FROM remembered WHERE name = '" FOLLOWS_BACKUP_KEY "'", number, err);
}

/* Joins the newest whole backup in. A journal that was written after that backup is ahead of it, and its removals
 * stand. Any other is new, emptied, or an older copy that someone put back: it keeps what it has and gains the rest. */
static bool restore(const struct settings *settings, sqlite3 *db, struct buf *news, struct error *err)
{
    int64_t followed, was_written, damaged, restored = 0;
    if (!check_whole(db, err) || !read_followed(db, &followed, err) ||
        !db_read_int(db, "SELECT 1 FROM remembered UNION ALL SELECT 1 FROM mark", &was_written, err) ||
        !db_read_int(db, "SELECT 1 FROM remembered WHERE name = '" DAMAGED_KEY "'", &damaged, err))
        return false;
    struct backups backups;
    backups_list(settings, &backups);
    sqlite3 *backup = NULL;
    size_t used = 0;
    while (used < backups.count && !(backup = open_backup(&backups.items[used])))
        used++;
    bool ok = true;
    for (size_t i = 0; ok && backup && i < COUNT_OF(JOIN_STEPS); i++)
        ok = join_rows(backup, db, &JOIN_STEPS[i], followed >= backups.items[used].number, &restored, err);
    if (restored)
        buf_printf(news, "the journal had lost %s, now restored from %s", number_of(restored, "record").text,
                   backups.items[used].path);
    bool is_behind = damaged || (backups.count && (!was_written || followed + 1 < backups.items[0].number));
    if (ok && is_behind && (used || !backup)) {
        buf_join(news, "; ", "the journal's latest changes may be lost, since no whole backup has them");
        buf_puts(news, ": look at `daybook hide --list`");
        ok = note_loss(db, err);
    }
    sqlite3_close(backup);
    backups_release(&backups);
    return ok && (!damaged || db_exec(db, "DELETE FROM remembered WHERE name = '" DAMAGED_KEY "'", err));
}

/* A backup's number is one past that which its journal follows, so a journal that was only read keeps the number. */
static bool back_up(const struct settings *settings, sqlite3 *db, struct error *err)
{
    int64_t followed = 0;
    bool ok = db_exec(db, "BEGIN IMMEDIATE", err) && read_followed(db, &followed, err);
    int64_t newest = backups_newest_number(settings);
    ok = ok && backup_make(settings, MAX(followed + 1, newest), err);
    if (ok)
        backup_vouch(settings);
    db_exec(db, "ROLLBACK", NULL);
    return ok;
}

bool journal_reconcile(const struct settings *settings, sqlite3 *db, bool must_tell, struct error *err)
{
    if (sqlite3_db_readonly(db, "main"))
        return check_whole(db, err);
    struct buf news = {0};
    struct error cause;
    bool ok = db_exec(db, "BEGIN IMMEDIATE", err) && restore(settings, db, &news, err) && db_exec(db, "COMMIT", err);
    if (!ok)
        db_exec(db, "ROLLBACK", NULL);
    if (ok && news.length)
        journal_news_add(settings, "%s", news.data);
    if (ok && !back_up(settings, db, &cause) && must_tell)
        journal_news_add(settings, "the journal's last change has no backup yet: %s", cause.message);
    buf_release(&news);
    return ok;
}
