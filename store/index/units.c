#include "store/index/units.h"

#include "store/archive/folder.h"
#include "store/archive/keep.h"
#include "store/index/claims.h"
#include "store/index/folders.h"
#include "store/index/labels.h"
#include "store/index/rows.h"
#include "store/source/exported.h"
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

void unit_withhold(struct index *index, int64_t key, enum withheld reason)
{
    drop_content(index, key);
    index_write(index, "UPDATE unit SET withheld = ?2, archive_stamp = NULL WHERE key = ?1", VALUES(key, reason));
}

void unit_remove(struct index *index, int64_t key)
{
    drop_content(index, key);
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

static enum withheld reason_to_withhold(const struct index *index, const struct batch *batch)
{
    const struct session *session = &batch->history.session;
    if (index_is_hidden(index, session->id, session->parent_id))
        return WITHHELD_HIDDEN;
    /* Here a guess that matches is enough, since nothing is lost by it. */
    bool is_excluded =
        config_matches(index->settings, "history", "exclude", session->repository, session->cwd) ||
        (!session->device && folder_memory_excludes(&index->folders, index->settings, "history", session));
    return is_excluded ? WITHHELD_EXCLUDED : WITHHELD_NOT;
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

/* Gives the unit's archive_stamp. */
static int64_t write_archive(struct index *index, struct read_task *task, struct batch *batch)
{
    if (task->unit->source->holds_copies)
        return unit_file(task->unit, ROLE_ARCHIVE) ? ARCHIVE_UNWRITTEN : UNKNOWN;
    if (!task->to_archive || index_failed(index))
        return UNKNOWN;
    task->archive.settings = index->settings;
    task->archive.lost = &task->lost;
    archive_writer_add(&task->archive, batch);
    return task->archive.stamp;
}

void unit_write_batch(struct index *index, struct read_task *task, struct batch *batch)
{
    static const char UPDATE[] =
        "UPDATE unit SET signature = ?2, base_signature = ?3, archive_stamp = ?4, withheld = ?5, holds_copy = ?6,"
        " parent_id = ?7, copied_from = ?8, log_lines = ?9 WHERE key = ?1";
    struct history *history = &batch->history;
    struct session *session = &history->session;
    const char *copied_from = session->forked_from;
    bool first = !task->started || batch->from_start;
    if (first)
        start_unit(index, task, batch);
    task->started = true;
    session->forked_from = copied_from || session->parent_id ? copied_from : task->lost_to;
    if (!task->unit->source->holds_copies)
        folders_place_session(index, session, !task->from_start, &history->arena);
    if (!task->withheld && (task->withheld = (int)reason_to_withhold(index, batch)) && !batch->from_start)
        unit_withhold(index, task->key, (enum withheld)task->withheld);
    claims_add(index, task->key, history);
    int64_t archive_stamp = UNKNOWN;
    if (task->withheld == WITHHELD_HIDDEN)
        archive_remove(index->settings, task->unit->id);
    if (!task->withheld) {
        marks_write(index, task->key, history, false);
        if (!batch->marks_only)
            rows_write(index, task->key, history, batch->from_start);
        archive_stamp = write_archive(index, task, batch);
        write_findings(index, task, batch);
        write_cursor(index, task, batch);
    }
    /* A session that gained an earlier part is read again with it. */
    bool may_go_on = batch->last && !(task->archive.kept & KEPT_JOINED), finished = may_go_on && !batch->try_again;
    int64_t log_lines = history->provenance.log_path ? history->provenance.log.lines : 0;
    task->is_half_replaced &= !batch->last;
    index_write(index, UPDATE,
                VALUES(task->key, finished ? task->signature : 0, may_go_on ? task->base_signature : 0,
                       db_int_or_null(archive_stamp), batch->marks_only ? WITHHELD_MARKS_ONLY : task->withheld,
                       task->unit->source->holds_copies, session->parent_id, copied_from, log_lines));
}
