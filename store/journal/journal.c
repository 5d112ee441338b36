#include "store/journal/journal.h"

#include "store/journal/journal_backup.h"
#include "store/journal/journal_file.h"
#include "store/journal/journal_restore.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <string.h>

struct journal {
    const struct settings *settings;
    sqlite3 *db; /* NULL once it was found damaged */
    struct error failure;
    bool has_logged;
    bool has_changed; /* in anything but logged turns */
};

struct journal *journal_open(const struct settings *settings, struct error *err)
{
    sqlite3 *db = journal_file_open(settings, err);
    if (!db)
        return NULL;
    struct journal *journal = xmalloc(sizeof *journal);
    *journal = (struct journal){.settings = settings, .db = db};
    return journal;
}

bool journal_exists(const struct settings *settings)
{
    return file_exists(settings->journal_path) || backups_newest_number(settings);
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    if (journal->db && sqlite3_get_autocommit(journal->db)) {
        if (journal->has_changed || backup_is_due(journal->settings))
            journal_reconcile(journal->settings, journal->db, journal->has_changed, NULL);
        else if (journal->has_logged)
            backup_vouch(journal->settings);
    }
    sqlite3_close_v2(journal->db);
    free(journal);
}

/* Every statement ends here, since damage may show in any of them. */
static bool finish(struct journal *journal, struct stmt *stmt, struct error *err)
{
    if (journal->db && stmt_finish(stmt, &journal->failure))
        return true;
    if (journal->failure.kind == ERROR_CORRUPT) {
        sqlite3_close_v2(journal->db);
        journal->db = NULL;
        journal_file_set_aside(journal->settings, &journal->failure);
    }
    return error_set(err, journal->failure.kind, "%s", journal->failure.message);
}

static struct stmt prepare(const struct journal *journal, const char *sql)
{
    return journal->db ? stmt_prepare(journal->db, sql) : (struct stmt){.failure = SQLITE_CORRUPT};
}

static bool write_row(struct journal *journal, struct error *err, const char *sql, const struct db_value *values)
{
    struct stmt stmt = prepare(journal, sql);
    stmt_bind_values(&stmt, values);
    stmt_run(&stmt);
    return finish(journal, &stmt, err);
}

bool journal_begin(struct journal *journal, struct error *err)
{
    static const char FOLLOW[] = "INSERT INTO remembered VALUES ('" FOLLOWS_BACKUP_KEY
                                 "', ?1)"
                                 " ON CONFLICT DO UPDATE SET value = ?1 WHERE value + 0 < ?1";
    if (!write_row(journal, err, "BEGIN IMMEDIATE", NO_VALUES))
        return false;
    return write_row(journal, err, FOLLOW, VALUES(backups_newest_number(journal->settings))) ||
           journal_end(journal, false, NULL);
}

bool journal_end(struct journal *journal, bool ok, struct error *err)
{
    ok = ok && write_row(journal, err, "COMMIT", NO_VALUES);
    if (!ok)
        write_row(journal, NULL, "ROLLBACK", NO_VALUES);
    return ok;
}

/* Inside the caller's transaction, or in one of its own. */
static bool begin_write(struct journal *journal, bool *alone, struct error *err)
{
    *alone = journal->db && sqlite3_get_autocommit(journal->db);
    return !*alone || journal_begin(journal, err);
}

static bool end_write(struct journal *journal, bool alone, bool ok, struct error *err)
{
    return alone ? journal_end(journal, ok, err) : ok;
}

static bool replace_mark(struct journal *journal, const struct mark *mark, const char *value, struct error *err)
{
    const char *kind = MARK_KIND_NAMES[mark->kind];
    return write_row(journal, err, "DELETE FROM" RIVAL_MARKS, VALUES(mark->session_id, kind, value)) &&
           write_row(journal, err, "INSERT OR IGNORE INTO mark VALUES (?1, ?2, ?3, ?4, ?5)",
                     VALUES(mark->session_id, kind, value, mark->detail, mark->time_ms ? mark->time_ms : time_now()));
}

bool journal_add_mark(struct journal *journal, const struct mark *mark, struct error *err)
{
    struct buf value = {0};
    text_add_valid(&value, mark->value, strlen(text_or(mark->value, "")));
    bool alone, ok = begin_write(journal, &alone, err) && replace_mark(journal, mark, buf_text(&value), err);
    buf_release(&value);
    journal->has_changed |= ok;
    return end_write(journal, alone, ok, err);
}

bool journal_remove_mark(struct journal *journal, const char *session_id, enum mark_kind kind, const char *value,
                         int *removed, struct error *err)
{
    bool alone,
        ok = begin_write(journal, &alone, err) &&
             write_row(journal, err, "DELETE FROM mark WHERE session_id = ?1 AND kind = ?2 AND coalesce(value = ?3, 1)",
                       VALUES(session_id, MARK_KIND_NAMES[kind], value));
    if (removed)
        *removed = ok ? sqlite3_changes(journal->db) : 0;
    journal->has_changed |= ok;
    return end_write(journal, alone, ok, err);
}

bool journal_was_removed(struct journal *journal, const struct mark *mark, bool by_time, bool *removed,
                         struct error *err)
{
    struct stmt removal =
        prepare(journal, "SELECT 1 FROM remembered WHERE name = removal_key(?1, ?2, iif(?5, ?4, ?3))");
    stmt_bind_values(&removal,
                     VALUES(mark->session_id, MARK_KIND_NAMES[mark->kind], mark->value, mark->time_ms, by_time));
    *removed = stmt_next(&removal);
    return finish(journal, &removal, err);
}

bool journal_marks(struct journal *journal, struct history *out, struct error *err)
{
    struct stmt marks =
        prepare(journal, "SELECT session_id, kind, value, detail, time_ms FROM mark ORDER BY time_ms, rowid");
    while (stmt_next(&marks)) {
        struct mark mark = {stmt_copy(&marks, 0, &out->arena), name_index(MARK_KIND_NAMES, stmt_text(&marks, 1)),
                            stmt_copy(&marks, 2, &out->arena), stmt_copy(&marks, 3, &out->arena), stmt_int(&marks, 4)};
        if (mark.session_id && mark.value && mark.kind >= 0)
            LIST_ADD(out->marks, mark);
    }
    return finish(journal, &marks, err);
}

bool journal_read_marks(const struct settings *settings, struct history *out, struct error *err)
{
    if (!journal_exists(settings))
        return true;
    struct journal *journal = journal_open(settings, err);
    bool ok = journal && journal_marks(journal, out, err);
    journal_close(journal);
    return ok;
}

bool journal_log(struct journal *journal, const char *session_id, const char *entry_json, struct error *err)
{
    bool alone, ok = begin_write(journal, &alone, err) &&
                     write_row(journal, err, "INSERT INTO log_entry (session_id, entry) VALUES (?1, ?2)",
                               VALUES(session_id, entry_json));
    journal->has_logged |= ok;
    return end_write(journal, alone, ok, err);
}

bool journal_has_log(struct journal *journal, const char *session_id, bool *found, struct error *err)
{
    struct stmt entries = prepare(journal, "SELECT 1 FROM log_entry WHERE session_id = ?1 LIMIT 1");
    stmt_bind_values(&entries, VALUES(session_id));
    *found = stmt_next(&entries);
    return finish(journal, &entries, err);
}

bool journal_put(struct journal *journal, const char *name, const char *value, struct error *err)
{
    bool alone, ok = begin_write(journal, &alone, err);
    if (ok && value)
        ok = write_row(journal, err, "INSERT OR REPLACE INTO remembered VALUES (?1, ?2)", VALUES(name, value));
    else if (ok)
        ok = write_row(journal, err, "DELETE FROM remembered WHERE name = ?1", VALUES(name));
    journal->has_changed |= ok;
    return end_write(journal, alone, ok, err);
}

bool journal_get(struct journal *journal, const char *name, struct buf *out, struct error *err)
{
    struct stmt value = prepare(journal, "SELECT value FROM remembered WHERE name = ?1");
    stmt_bind_values(&value, VALUES(name));
    if (stmt_next(&value))
        buf_puts(out, stmt_text(&value, 0));
    return finish(journal, &value, err);
}

bool journal_lost_at(struct journal *journal, int64_t *ms, struct error *err)
{
    struct buf saved = {0};
    bool ok = journal_get(journal, LOST_AT_KEY, &saved, err);
    if (!text_to_int(buf_text(&saved), ms))
        *ms = 0;
    buf_release(&saved);
    return ok;
}

bool journal_note_loss(struct journal *journal, struct error *err)
{
    char *now = xformat("%" PRId64, time_now());
    bool ok = journal_put(journal, LOST_AT_KEY, now, err);
    free(now);
    return ok;
}
