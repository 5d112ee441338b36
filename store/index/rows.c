#include "store/index/rows.h"

#include "store/index/documents.h"
#include "store/index/labels.h"
#include "store/index/spend_packs.h"
#include "store/index/word_starts.h"

struct writing {
    struct index *index;
    int64_t key;
    const struct history *batch;
    bool all_documents; /* the whole session is taken in afterwards, so no row need be named */
};

static void before_change(const struct writing *writing, int64_t id)
{
    if (!writing->all_documents)
        documents_remove(writing->index, id, id);
}

static void after_change(const struct writing *writing, int64_t id)
{
    if (!writing->all_documents)
        documents_add(writing->index, id, id);
}

/* `last_id` selects the session's highest id in one table. */
static int next_number(const struct writing *writing, const char *last_id)
{
    int64_t id = index_number(writing->index, last_id, "ll", row_first(writing->key), row_last(writing->key));
    return id ? row_number(id) + 1 : 0;
}

static void write_turns(const struct writing *writing)
{
    LIST_EACH (const struct turn, turn, writing->batch->turns) {
        int64_t id = row_id(writing->key, ROW_TURN, turn->index);
        if (turn->prompt) {
            index_write(writing->index, "INSERT OR REPLACE INTO turn VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", "lllittt",
                        id, turn->time_ms, turn->end_ms, turn->outcome, turn->error, turn->prompt, turn->reply);
        } else {
            if (turn->reply)
                before_change(writing, id);
            index_write(
                writing->index,
                "UPDATE turn SET end_ms = ?2, outcome = ?3, error = ?4, reply = coalesce(reply || ?5, reply, ?5)"
                " WHERE id = ?1",
                "llitt", id, turn->end_ms, turn->outcome, turn->error, turn->reply);
        }
        if (turn->prompt || turn->reply)
            after_change(writing, id);
    }
}

static void write_calls(const struct writing *writing)
{
    static const char WRITE[] =
        "INSERT OR REPLACE INTO call"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)";
    int known = next_number(writing, "SELECT max(id) FROM call WHERE id BETWEEN ?1 AND ?2");
    LIST_EACH (const struct call, call, writing->batch->calls) {
        int64_t id = row_id(writing->key, ROW_CALL, call->number);
        if (call->number < known)
            before_change(writing, id);
        index_write(writing->index, WRITE, "lniilliillnntttttt", id, (int64_t)call->turn, call->kind, call->status,
                    call->time_ms, call->end_ms, call->exit_code, (int)call->by_user, call->output_size,
                    call->reply_offset, call->offset, call->end_offset, call->name, call->agent, call->subject,
                    call->output, call->id, call->arguments);
        after_change(writing, id);
    }
    LIST_EACH (const struct thought, thought, writing->batch->thoughts)
        index_write(writing->index, "INSERT OR REPLACE INTO thought VALUES (?1, ?2, ?3, ?4, ?5)", "lnilt",
                    row_id(writing->key, ROW_UNSEARCHED, thought->number), (int64_t)thought->turn, thought->next_call,
                    thought->reply_offset, thought->text);
}

static int64_t file_of(const struct writing *writing, struct map *files, int *next_file, const struct touch *touch)
{
    int64_t *id = map_at(files, hash_text(touch->path), 0);
    if (*id) {
        index_write(writing->index, "UPDATE file SET reads = reads + ?2, edits = edits + 1 - ?2 WHERE id = ?1", "li",
                    *id, touch->kind == TOUCH_READ);
        return *id;
    }
    *id = row_id(writing->key, ROW_FILE, (*next_file)++);
    index_write(writing->index, "INSERT INTO file VALUES (?1, ?2, ?3, ?4, ?5, ?6, 1 - ?6)", "lttnli", *id, touch->path,
                touch->tool, (int64_t)touch->turn, touch->time_ms, touch->kind == TOUCH_READ);
    after_change(writing, *id);
    return *id;
}

static void write_touches(const struct writing *writing)
{
    struct index *index = writing->index;
    if (!writing->batch->touches.count)
        return;
    struct map files = {0};
    int next_file = 0, next_touch = next_number(writing, "SELECT max(id) FROM touch WHERE id BETWEEN ?1 AND ?2");
    struct stmt *known = index_select(index, "SELECT id, path FROM file WHERE id BETWEEN ?1 AND ?2", "ll",
                                      row_first(writing->key), row_last(writing->key));
    while (index_next(index, known)) {
        map_put(&files, hash_text(stmt_text(known, 1)), stmt_int(known, 0));
        next_file = row_number(stmt_int(known, 0)) + 1;
    }
    LIST_EACH (const struct touch, touch, writing->batch->touches)
        if (next_touch < RECORD_NUMBER_LIMIT)
            index_write(index, "INSERT INTO touch VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", "llnnilt",
                        row_id(writing->key, ROW_UNSEARCHED, next_touch++), file_of(writing, &files, &next_file, touch),
                        (int64_t)touch->turn, (int64_t)touch->call, touch->kind, touch->time_ms, touch->tool);
    map_release(&files);
}

/* The row of an earlier batch that the ref repeats, or 0. */
static int64_t same_ref(const struct writing *writing, const struct ref *ref)
{
    struct stmt *known =
        index_select(writing->index, "SELECT id, value, url FROM ref WHERE id BETWEEN ?1 AND ?2 AND type = ?3", "lli",
                     row_first(writing->key), row_last(writing->key), ref->type);
    int64_t id = 0;
    while (!id && index_next(writing->index, known))
        if (ref_is_same(&(struct ref){.type = ref->type, .value = stmt_text(known, 1), .url = stmt_text(known, 2)},
                        ref))
            id = stmt_int(known, 0);
    stmt_reset(known);
    return id;
}

static void write_refs(const struct writing *writing)
{
    int earlier = next_number(writing, "SELECT max(id) FROM ref WHERE id BETWEEN ?1 AND ?2"), next = earlier;
    LIST_EACH (const struct ref, ref, writing->batch->refs) {
        int64_t id = earlier ? same_ref(writing, ref) : 0;
        if (id) {
            before_change(writing, id);
            index_write(writing->index, "UPDATE ref SET made = made OR ?2, url = coalesce(url, ?3) WHERE id = ?1",
                        "lit", id, (int)ref->made, ref->url);
        } else {
            id = row_id(writing->key, ROW_REF, next++);
            index_write(writing->index, "INSERT INTO ref VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", "littnli", id, ref->type,
                        ref->value, ref->url, (int64_t)ref->turn, ref->time_ms, (int)ref->made);
        }
        after_change(writing, id);
    }
}

static void write_checkpoints(const struct writing *writing)
{
    LIST_EACH (const struct checkpoint, checkpoint, writing->batch->checkpoints)
        for (int section = -1; section < SECTION_COUNT; section++) {
            const char *text = section < 0 ? checkpoint->title : checkpoint->sections[section];
            int64_t id = row_id(writing->key, ROW_CHECKPOINT, checkpoint->number * ROWS_PER_CHECKPOINT + section + 1);
            if (section >= 0 && !text)
                continue;
            index_write(writing->index, "INSERT OR REPLACE INTO checkpoint VALUES (?1, ?2, ?3, ?4, ?5)", "linlt", id,
                        section, (int64_t)checkpoint->turn, checkpoint->time_ms, text);
            after_change(writing, id);
        }
}

static void write_usage(const struct writing *writing)
{
    static const char WRITE[] =
        "INSERT OR REPLACE INTO spend VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)";
    LIST_EACH (const struct usage, usage, writing->batch->usage)
        index_write(writing->index, WRITE, "llntinnnnlnlld", row_id(writing->key, ROW_UNSEARCHED, usage->number),
                    usage->time_ms, (int64_t)usage->turn, usage->model, usage->flags, usage->requests, usage->input,
                    usage->cache_read, usage->cache_write, MAX(usage->cache_write_1h, 0), usage->output,
                    MAX(usage->web_searches, 0), MAX(usage->nano_aiu, 0),
                    usage->premium_requests > 0 ? usage->premium_requests : 0.0);
}

/* The stored twin of history_rewind. */
static void rewind_rows(const struct writing *writing)
{
    static const char *const STEPS[] = {
        "DELETE FROM turn WHERE id BETWEEN ?1 AND ?2 AND id & 16777215 >= ?3",
        "DELETE FROM call WHERE id BETWEEN ?1 AND ?2 AND turn >= ?3",
        "DELETE FROM thought WHERE id BETWEEN ?1 AND ?2 AND turn >= ?3",
        "DELETE FROM touch WHERE id BETWEEN ?1 AND ?2 AND turn >= ?3",
        "DELETE FROM ref WHERE id BETWEEN ?1 AND ?2 AND turn >= ?3",
        "DELETE FROM checkpoint WHERE id BETWEEN ?1 AND ?2 AND turn >= ?3",
        "UPDATE spend SET turn = NULL WHERE id BETWEEN ?1 AND ?2 AND turn >= ?3",
    };
    static const char RECOUNT_FILES[] =
        "UPDATE file SET tool = t.tool, turn = t.turn, time_ms = t.time_ms, reads = t.reads, edits = t.edits FROM ("
        " SELECT file, min(id), tool, turn, time_ms, sum(kind = 0) AS reads, sum(kind > 0) AS edits"
        " FROM touch WHERE id BETWEEN ?1 AND ?2 GROUP BY file) t WHERE file.id = t.file";
    static const char DELETE_UNTOUCHED_FILES[] =
        "DELETE FROM file WHERE id BETWEEN ?1 AND ?2 AND id NOT IN (SELECT file FROM touch WHERE id BETWEEN ?1 AND ?2)";
    int64_t first = row_first(writing->key), last = row_last(writing->key);
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        index_write(writing->index, STEPS[i], "lli", first, last, writing->batch->kept_turns);
    index_write(writing->index, DELETE_UNTOUCHED_FILES, "ll", first, last);
    index_write(writing->index, RECOUNT_FILES, "ll", first, last);
}

static void write_session(const struct writing *writing)
{
    static const char UPDATE[] =
        "UPDATE session SET updated_ms = ?2, created_ms = ?3, turn_count = ?4, unlisted = ?5, archived = ?6,"
        " parent_id = ?7, repository = ?8, branch = ?9, source = ?10, agent_name = ?11, device = ?12, forked_from = "
        "?13,"
        " cwd = ?14, git_root = ?15, host_type = ?16, provider = ?17, agent_description = ?18, name = ?19,"
        " generated_title = ?20, summary = ?21"
        " WHERE key = ?1";
    const struct session *s = &writing->batch->session;
    int turns = next_number(writing, "SELECT max(id) FROM turn WHERE id BETWEEN ?1 AND ?2");
    index_write(writing->index, UPDATE, "llliiittttttttttttttt", writing->key, s->updated_ms, s->created_ms, turns,
                (int)s->unlisted, (int)s->archived, s->parent_id, s->repository, s->branch,
                s->source ? s->source : "unknown", s->agent_name, s->device, s->forked_from, s->cwd, s->git_root,
                s->host_type, s->provider, s->agent_description, s->name, s->generated_title, s->summary);
}

void rows_write(struct index *index, int64_t key, const struct history *batch, bool is_new)
{
    static const char INSERT[] =
        "INSERT INTO session (key, slot, id, source, updated_ms, created_ms, turn_count, unlisted, archived)"
        " VALUES (?1, ?2, ?3, '', 0, 0, 0, 0, 0)";
    struct writing writing = {index, key, batch, is_new};
    if (is_new) {
        index_write(index, INSERT, "llt", key, word_starts_new_slot(index), batch->session.id);
    } else if (batch->rewound) {
        writing.all_documents = true;
        documents_remove(index, row_first(key), row_last(key));
        index_write(index, "UPDATE session SET slot = ?2 WHERE key = ?1", "ll", key, word_starts_new_slot(index));
        rewind_rows(&writing);
    }
    write_turns(&writing);
    write_calls(&writing);
    write_touches(&writing);
    write_refs(&writing);
    write_checkpoints(&writing);
    write_usage(&writing);
    spend_packs_write(index, key, batch);
    write_session(&writing);
    label_write(index, key, !writing.all_documents);
    if (writing.all_documents)
        documents_add(index, row_first(key), row_last(key));
}

void rows_delete(struct index *index, int64_t key)
{
    static const char *const DELETES[] = {
        "DELETE FROM label WHERE id BETWEEN ?1 AND ?2", "DELETE FROM turn WHERE id BETWEEN ?1 AND ?2",
        "DELETE FROM call WHERE id BETWEEN ?1 AND ?2",  "DELETE FROM thought WHERE id BETWEEN ?1 AND ?2",
        "DELETE FROM file WHERE id BETWEEN ?1 AND ?2",  "DELETE FROM touch WHERE id BETWEEN ?1 AND ?2",
        "DELETE FROM ref WHERE id BETWEEN ?1 AND ?2",   "DELETE FROM checkpoint WHERE id BETWEEN ?1 AND ?2",
        "DELETE FROM spend WHERE id BETWEEN ?1 AND ?2", "DELETE FROM spend_pack WHERE id BETWEEN ?1 AND ?2",
    };
    if (!index_number(index, "SELECT 1 FROM session WHERE key = ?1", "l", key))
        return;
    documents_remove(index, row_first(key), row_last(key));
    for (size_t i = 0; i < COUNT_OF(DELETES); i++)
        index_write(index, DELETES[i], "ll", row_first(key), row_last(key));
    index_write(index, "DELETE FROM session WHERE key = ?1", "l", key);
}
