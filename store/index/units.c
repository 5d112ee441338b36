#include "store/index/units.h"

#include "store/archive/keep.h"
#include "store/index/claims.h"
#include "store/index/journal_copy.h"
#include "store/index/labels.h"
#include "store/index/places.h"
#include "store/index/rows.h"
#include "store/util/timestamp.h"

#include <time.h>

enum {
    SMALL_LOG_BYTES = 2 * 1024 * 1024,
    IDLE_DAYS = 3
};

static void drop_content(struct index *index, int64_t key)
{
    rows_delete(index, key);
    marks_write(index, key, &(struct history){0}, true);
    index_write(index, "DELETE FROM seen WHERE id BETWEEN ?1 AND ?2", VALUES(row_first(key), row_last(key)));
    index_write(index, "DELETE FROM unit_detail WHERE key = ?1", VALUES(key));
    index_write(index, "DELETE FROM problem WHERE unit = ?1", VALUES(key));
    index_write(index, "DELETE FROM unknown_name WHERE unit = ?1", VALUES(key));
}

/* Deleting its rows leaves a session's words in the word list, and its text in the file's bytes. */
static void plan_purge(struct index *index, int64_t key)
{
    if (index_number(index, "SELECT 1 FROM session WHERE key = ?1", VALUES(key)))
        journal_purge_anyway(index);
}

void unit_withhold(struct index *index, int64_t key, enum withheld reason)
{
    plan_purge(index, key);
    drop_content(index, key);
    places_forget(index, key);
    index_write(index, "UPDATE unit SET withheld = ?2, archive_stamp = NULL WHERE key = ?1", VALUES(key, reason));
}

void unit_remove(struct index *index, int64_t key)
{
    drop_content(index, key);
    places_forget(index, key);
    claims_remove(index, key);
    index_write(index, "DELETE FROM contender WHERE unit = ?1", VALUES(key));
    index_write(index, "DELETE FROM unit WHERE key = ?1", VALUES(key));
}

static void start_unit(struct index *index, struct read_task *task, const struct batch *batch)
{
    task->from_start = batch->from_start;
    if (!task->key) {
        index_write(index, "INSERT INTO unit (id) VALUES (?1)", VALUES(task->unit->id));
        task->key = sqlite3_last_insert_rowid(index->db);
    } else if (batch->from_start) {
        drop_content(index, task->key);
        claims_remove(index, task->key);
        task->is_half_replaced = true;
    } else {
        index_write(index, "DELETE FROM problem WHERE unit = ?1 AND NOT lasting", VALUES(task->key));
    }
}

static void write_findings(struct index *index, const struct read_task *task, const struct batch *batch)
{
    static const char ADD_PROBLEM[] =
        "INSERT INTO problem (unit, source, path, line, cause, records, lasting) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"
        " ON CONFLICT DO UPDATE SET records = records + excluded.records";
    static const char ADD_UNKNOWN[] =
        "INSERT INTO unknown_name (unit, source, kind, name, count) VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE "
        "SET count = count + excluded.count";
    const char *source = source_name(task->unit->source);
    LIST_EACH (const struct problem, problem, batch->problems)
        index_write(index, ADD_PROBLEM,
                    VALUES(task->key, source, problem->path, problem->line, problem->cause, problem->records,
                           problem->lasting));
    LIST_EACH (const struct unknown_name, unknown, batch->unknown)
        index_write(index, ADD_UNKNOWN, VALUES(task->key, source, unknown->kind, unknown->name, unknown->count));
}

/* A small log that has lain idle is quick to read again should it ever grow, and most logs are such. */
static bool may_carry_on(const struct read_task *task)
{
    return task->size > SMALL_LOG_BYTES || !task->from_start ||
           task->unit->newest_ms > time(NULL) * SECOND_MS - IDLE_DAYS * DAY_MS;
}

static void write_cursor(struct index *index, const struct read_task *task, const struct batch *batch)
{
    if (batch->seen.count && may_carry_on(task) && (batch->state || !batch->last)) {
        int64_t last = index_number(index, "SELECT max(id) FROM seen WHERE id BETWEEN ?1 AND ?2",
                                    VALUES(row_first(task->key), row_last(task->key)));
        index_write(index, "INSERT INTO seen (id, hashes) VALUES (?1, ?2)",
                    VALUES(last ? last + 1 : row_first(task->key),
                           db_blob(batch->seen.items, batch->seen.count * sizeof *batch->seen.items)));
    }
    struct buf files = {0};
    unit_to_json(task->unit, &files);
    index_write(index, "INSERT OR REPLACE INTO unit_detail (key, files, state) VALUES (?1, ?2, ?3)",
                VALUES(task->key, files.data, may_carry_on(task) ? batch->state : NULL));
    buf_release(&files);
}

void unit_write_batch(struct index *index, struct read_task *task, const struct batch *batch,
                      const struct admission *admission)
{
    static const char UPDATE[] =
        "UPDATE unit SET signature = ?2, base_signature = ?3, archive_stamp = ?4, withheld = ?5, holds_copy = ?6,"
        " parent_id = ?7, copied_from = ?8, log_lines = ?9 WHERE key = ?1";
    const struct history *history = &batch->history;
    if (admission->withheld && batch->from_start && task->key)
        plan_purge(index, task->key);
    if (!task->started || batch->from_start)
        start_unit(index, task, batch);
    task->started = true;
    if (admission->withheld && !task->withheld && !batch->from_start)
        unit_withhold(index, task->key, admission->withheld);
    task->withheld = (int)admission->withheld;
    claims_add(index, task->key, history);
    if (!task->withheld) {
        marks_write(index, task->key, history, false);
        if (!batch->marks_only)
            rows_write(index, task->key, history, batch->from_start);
        write_findings(index, task, batch);
        write_cursor(index, task, batch);
    }
    if (task->withheld || batch->marks_only)
        places_note_withheld(index, task->key, &history->session, admission);
    else
        places_note(index, task->key, &history->session);
    /* A session that gained an earlier part is read again with it. */
    task->gained_earlier_part = admission->archive_kept & KEPT_JOINED;
    bool may_go_on = batch->last && !task->gained_earlier_part, finished = may_go_on && !batch->try_again;
    int64_t log_lines = history->provenance.log_path ? history->provenance.log.lines : 0;
    task->is_half_replaced &= !batch->last;
    index_write(index, UPDATE,
                VALUES(task->key, finished ? task->signature : 0, may_go_on ? task->base_signature : 0,
                       db_int_or_null(admission->archive_stamp),
                       batch->marks_only ? WITHHELD_MARKS_ONLY : task->withheld, task->unit->source->holds_copies,
                       history->session.parent_id, admission->copied_from, log_lines));
}
