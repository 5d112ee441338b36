#include "store/journal/journal.h"

#include "store/journal/journal_file.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

struct journal {
    const struct settings *settings;
    sqlite3 *db; /* NULL once it was found damaged */
    struct error failure;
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

void journal_close(struct journal *journal)
{
    if (journal)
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

static bool write_row(struct journal *journal, struct error *err, const char *sql, const char *types, ...)
{
    struct stmt stmt = prepare(journal, sql);
    va_list values;
    va_start(values, types);
    stmt_bind_list(&stmt, types, values);
    va_end(values);
    stmt_run(&stmt);
    return finish(journal, &stmt, err);
}

bool journal_begin(struct journal *journal, struct error *err)
{
    return write_row(journal, err, "BEGIN IMMEDIATE", "");
}

bool journal_end(struct journal *journal, bool ok, struct error *err)
{
    ok = ok && write_row(journal, err, "COMMIT", "");
    if (!ok)
        write_row(journal, NULL, "ROLLBACK", "");
    return ok;
}

static bool replace_mark(struct journal *journal, const struct mark *mark, const char *value, struct error *err)
{
    static const char REMOVE_OUTDATED[] =
        "DELETE FROM mark WHERE session_id = ?1 AND CASE ?2"
        " WHEN 'name' THEN kind = 'name' AND value <> ?3"
        " WHEN 'bound' THEN kind = 'unbound' AND value = ?3"
        " WHEN 'unbound' THEN kind = 'bound' AND value = ?3 END";
    const char *kind = MARK_KIND_NAMES[mark->kind];
    return write_row(journal, err, REMOVE_OUTDATED, "ttt", mark->session_id, kind, value) &&
           write_row(journal, err, "INSERT OR IGNORE INTO mark VALUES (?1, ?2, ?3, ?4, ?5)", "ttttl", mark->session_id,
                     kind, value, mark->detail, mark->time_ms ? mark->time_ms : time_now());
}

bool journal_add_mark(struct journal *journal, const struct mark *mark, struct error *err)
{
    struct buf value = {0};
    text_add_valid(&value, mark->value, strlen(text_or(mark->value, "")));
    bool alone = journal->db && sqlite3_get_autocommit(journal->db);
    bool ok = (!alone || journal_begin(journal, err)) && replace_mark(journal, mark, buf_text(&value), err);
    buf_release(&value);
    return alone ? journal_end(journal, ok, err) : ok;
}

bool journal_remove_mark(struct journal *journal, const char *session_id, enum mark_kind kind, const char *value,
                         int *removed, struct error *err)
{
    bool ok =
        write_row(journal, err, "DELETE FROM mark WHERE session_id = ?1 AND kind = ?2 AND coalesce(value = ?3, 1)",
                  "ttt", session_id, MARK_KIND_NAMES[kind], value);
    if (removed)
        *removed = ok ? sqlite3_changes(journal->db) : 0;
    return ok;
}

bool journal_read_marks(const struct settings *settings, struct history *out, struct error *err)
{
    if (!file_exists(settings->journal_path))
        return true;
    struct journal *journal = journal_open(settings, err);
    if (!journal)
        return false;
    struct stmt marks =
        prepare(journal, "SELECT session_id, kind, value, detail, time_ms FROM mark ORDER BY time_ms, rowid");
    while (stmt_next(&marks)) {
        struct mark mark = {stmt_copy(&marks, 0, &out->arena), name_index(MARK_KIND_NAMES, stmt_text(&marks, 1)),
                            stmt_copy(&marks, 2, &out->arena), stmt_copy(&marks, 3, &out->arena), stmt_int(&marks, 4)};
        if (mark.session_id && mark.value && mark.kind >= 0)
            LIST_ADD(out->marks, mark);
    }
    bool ok = finish(journal, &marks, err);
    journal_close(journal);
    return ok;
}

bool journal_log(struct journal *journal, const char *session_id, const char *entry_json, struct error *err)
{
    return write_row(journal, err, "INSERT INTO log_entry (session_id, entry) VALUES (?1, ?2)", "tt", session_id,
                     entry_json);
}

bool journal_has_log(struct journal *journal, const char *session_id, bool *found, struct error *err)
{
    struct stmt entries = prepare(journal, "SELECT 1 FROM log_entry WHERE session_id = ?1 LIMIT 1");
    stmt_bind_all(&entries, "t", session_id);
    *found = stmt_next(&entries);
    return finish(journal, &entries, err);
}

bool journal_put(struct journal *journal, const char *name, const char *value, struct error *err)
{
    return value ? write_row(journal, err, "INSERT OR REPLACE INTO remembered VALUES (?1, ?2)", "tt", name, value)
                 : write_row(journal, err, "DELETE FROM remembered WHERE name = ?1", "t", name);
}

bool journal_get(struct journal *journal, const char *name, struct buf *out, struct error *err)
{
    struct stmt value = prepare(journal, "SELECT value FROM remembered WHERE name = ?1");
    stmt_bind_all(&value, "t", name);
    if (stmt_next(&value))
        buf_puts(out, stmt_text(&value, 0));
    return finish(journal, &value, err);
}
