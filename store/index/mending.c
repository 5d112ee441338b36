#include "store/index/mending.h"

#include "store/archive/keep.h"
#include "store/index/claims.h"
#include "store/schema/columns.h"
#include "store/schema/history_rows.h"

#include <limits.h>

/* False if the session is not one of the archive's. */
static bool recall(struct index *index, int64_t key, bool has_log, struct history *out)
{
    static const char SESSION[] =
        "SELECT {columns(SESSION_FIELDS, s)} FROM session s"
        " WHERE key = ?1 AND (SELECT archive_stamp FROM unit WHERE key = ?1) IS NOT NULL";
    for (struct stmt *row = index_select(index, SESSION, VALUES(key)); index_next(index, row);)
        columns_read(row, SESSION_FIELDS, &out->session, &out->arena);
    if (!out->session.id || !history_rows_read(index->db, PART_ALL, 0, INT_MAX, out, &index->failure))
        return false;
    out->session.title = NULL; /* the index's own making */
    claims_recall(index, key, out);
    const struct source *source = source_named(out->session.source);
    out->provenance.reader = source ? source->version + RECORDER_VERSION : 0;
    if (has_log)
        out->provenance.log.lines = index_number(index, "SELECT log_lines FROM unit WHERE key = ?1", VALUES(key));
    return !index_failed(index) && (out->turns.count || out->usage.count);
}

/* False if the archive could not be written. */
static bool mend_session(struct index *index, int64_t key, bool has_log, struct mending *out)
{
    struct history indexed = {0};
    struct error cause;
    bool rewritten = false, ok = true;
    unsigned kept = 0;
    if (recall(index, key, has_log, &indexed))
        ok = archive_mend(index->settings, &indexed, &rewritten, &kept, &cause);
    const char *id = indexed.session.id;
    if (!ok && !has_log) {
        map_add(&out->failed, (uint64_t)key);
        LIST_ADD(out->notices,
                 arena_printf(&out->arena, "only the index has all of session %s: %s", id, cause.message));
    }
    if (ok && rewritten)
        LIST_ADD(
            out->notices,
            arena_printf(&out->arena, "session %s was missing or damaged in the archive, and is written again", id));
    if (kept)
        LIST_ADD(out->notices, arena_printf(&out->arena, "session %s %s", id, archive_kept_words(kept)));
    out->changed_files |= ok && rewritten;
    history_release(&indexed);
    return ok;
}

void mend_archive(struct index *index, const struct read_tasks *tasks, const struct numbers *not_found,
                  struct mending *out)
{
    LIST_EACH (const int64_t, key, *not_found)
        mend_session(index, *key, false, out);
    /* With an archive that cannot be written, every session would be loaded in vain at every refresh. */
    bool is_writable = true;
    LIST_EACH (const struct read_task, task, *tasks) {
        bool has_log = !task->unit->source->holds_copies;
        if (task->archive_in_doubt && (is_writable || !has_log))
            is_writable &= mend_session(index, task->key, has_log, out);
    }
}

void mending_release(struct mending *mending)
{
    LIST_RELEASE(mending->notices);
    map_release(&mending->failed);
    arena_release(&mending->arena);
}
