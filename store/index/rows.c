#include "store/index/rows.h"

#include "store/index/bulk_shelves.h"
#include "store/index/documents.h"
#include "store/index/labels.h"
#include "store/index/search_tables.h"
#include "store/index/spend_packs.h"
#include "store/index/word_starts.h"
#include "store/util/text.h"

/* The rows of the session whose key is ?1. */
#define OF_SESSION " WHERE id BETWEEN {row_first(?1)} AND {row_last(?1)}"

struct writing {
    struct index *index;
    int64_t key;
    const struct history *batch;
    bool is_new; /* so the whole session is taken in afterwards, so no row need be named */
};

/* The search index does not keep its text, so it must be shown a row's old text to forget it. */
static void before_change(const struct writing *writing, int64_t id)
{
    if (!writing->is_new)
        documents_remove(writing->index, id, id);
}

static void after_change(const struct writing *writing, int64_t id)
{
    if (!writing->is_new)
        documents_add(writing->index, id, id);
}

/* `last_id` selects the session's highest id in one table. */
static int next_number(const struct writing *writing, const char *last_id)
{
    int64_t id = index_number(writing->index, last_id, VALUES(writing->key));
    return id ? row_number(id) + 1 : 0;
}

static void write_new_turn(const struct writing *writing, int64_t id, const struct turn *turn)
{
    static const char INSERT[] =
        "INSERT OR REPLACE INTO turn ({inserted(TURN_FIELDS)}, id, prompt, reply)"
        " VALUES ({parameters(TURN_FIELDS)}, ?, ?, ?)";
    index_write_record(writing->index, INSERT, TURN_FIELDS, turn, VALUES(id, turn->prompt, turn->reply));
    after_change(writing, id);
}

/* Whether the stored turn's error, or lack of one, differs from this. An error that goes is added to `lost_text`. */
static bool error_changes(const struct writing *writing, int64_t id, const char *error, struct buf *lost_text)
{
    bool differs = false;
    struct stmt *row =
        index_select(writing->index, "SELECT error FROM turn WHERE id = ?1 AND error IS NOT ?2", VALUES(id, error));
    while (index_next(writing->index, row)) {
        differs = true;
        if (stmt_text(row, 0))
            buf_join(lost_text, "\n", stmt_text(row, 0));
    }
    return differs;
}

/* A turn that an earlier batch began keeps its prompt. Its reply grows, and its error is replaced. */
static void continue_turn(const struct writing *writing, int64_t id, const struct turn *turn, struct buf *lost_text)
{
    static const char UPDATE[] =
        "UPDATE turn SET ({inserted(TURN_FIELDS)}) = ({parameters(TURN_FIELDS)}),"
        " reply = coalesce(reply || :more, reply, :more)"
        " WHERE id = ?";
    bool text_changes = error_changes(writing, id, turn->error, lost_text) || turn->reply;
    if (text_changes)
        before_change(writing, id);
    index_write_record(writing->index, UPDATE, TURN_FIELDS, turn, VALUES(turn->reply, id));
    if (text_changes)
        after_change(writing, id);
}

static void write_turns(const struct writing *writing, struct buf *lost_text)
{
    LIST_EACH (const struct turn, turn, writing->batch->turns) {
        int64_t id = row_id(writing->key, ROW_TURN, turn->index);
        if (turn->prompt)
            write_new_turn(writing, id, turn);
        else
            continue_turn(writing, id, turn, lost_text);
    }
}

static void write_calls(const struct writing *writing)
{
    static const char INSERT[] =
        "INSERT OR REPLACE INTO call ({inserted(CALL_FIELDS)}, id) VALUES ({parameters(CALL_FIELDS)}, ?)";
    int known = next_number(writing, "SELECT max(id) FROM call" OF_SESSION);
    LIST_EACH (const struct call, call, writing->batch->calls) {
        int64_t id = row_id(writing->key, ROW_CALL, call->number);
        if (call->number < known)
            before_change(writing, id);
        index_write_record(writing->index, INSERT, CALL_FIELDS, call, VALUES(id));
        after_change(writing, id);
    }
}

static void write_thoughts(const struct writing *writing)
{
    static const char INSERT[] =
        "INSERT OR REPLACE INTO thought ({inserted(THOUGHT_FIELDS)}, id) VALUES ({parameters(THOUGHT_FIELDS)}, ?)";
    LIST_EACH (const struct thought, thought, writing->batch->thoughts) {
        int64_t id = row_id(writing->key, ROW_UNSEARCHED, thought->number);
        index_write_record(writing->index, INSERT, THOUGHT_FIELDS, thought, VALUES(id));
    }
}

struct known_files {
    struct map id_by_path;
    int next_number;
};

static struct known_files read_known_files(const struct writing *writing)
{
    struct known_files files = {0};
    struct stmt *row = index_select(writing->index, "SELECT id, path FROM file" OF_SESSION, VALUES(writing->key));
    while (index_next(writing->index, row)) {
        map_put(&files.id_by_path, hash_text(stmt_text(row, 1)), stmt_int(row, 0));
        files.next_number = row_number(stmt_int(row, 0)) + 1;
    }
    return files;
}

/* Counts the touch in the row of its file, which the first touch makes, and gives that row's id. */
static int64_t count_touch(const struct writing *writing, struct known_files *files, const struct touch *touch)
{
    static const char COUNT[] =
        "UPDATE file SET reads = reads + ?2, edits = edits + ?3, inferred_edits = inferred_edits + ?4 WHERE id = ?1";
    static const char INSERT[] =
        "INSERT INTO file (id, path, tool, turn, time_ms, reads, edits, inferred_edits) VALUES (?, ?, ?, ?, ?, ?, ?, "
        "?)";
    bool is_read = touch->kind == TOUCH_READ;
    int64_t *id = map_at(&files->id_by_path, hash_text(touch->path), 0);
    if (*id) {
        index_write(writing->index, COUNT, VALUES(*id, is_read, !is_read, touch->inferred));
        return *id;
    }
    *id = row_id(writing->key, ROW_FILE, files->next_number++);
    index_write(writing->index, INSERT,
                VALUES(*id, touch->path, touch->tool, db_int_or_null(touch->turn), touch->time_ms, is_read, !is_read,
                       touch->inferred));
    after_change(writing, *id);
    return *id;
}

static void write_touches(const struct writing *writing)
{
    static const char INSERT[] =
        "INSERT INTO touch ({inserted(TOUCH_FIELDS)}, id, file) VALUES ({parameters(TOUCH_FIELDS)}, ?, ?)";
    if (!writing->batch->touches.count)
        return;
    struct known_files files = read_known_files(writing);
    int number = next_number(writing, "SELECT max(id) FROM touch" OF_SESSION);
    LIST_EACH (const struct touch, touch, writing->batch->touches) {
        if (number >= RECORD_NUMBER_LIMIT)
            break;
        int64_t id = row_id(writing->key, ROW_UNSEARCHED, number++);
        int64_t file = count_touch(writing, &files, touch);
        index_write_record(writing->index, INSERT, TOUCH_FIELDS, touch, VALUES(id, file));
    }
    map_release(&files.id_by_path);
}

/* A ref's place in it is its row's number. */
static struct ref_finder *earlier_refs(const struct writing *writing)
{
    struct index *index = writing->index;
    if (index->refs_key == writing->key)
        return &index->refs;
    ref_finder_release(&index->refs);
    index->refs_key = writing->key;
    struct stmt *row = index_select(
        index, "SELECT {row_number(id)}, type, value, url FROM ref" OF_SESSION " ORDER BY id", VALUES(writing->key));
    while (index_next(index, row)) {
        index->refs.count = (size_t)stmt_int(row, 0);
        ref_finder_add(
            &index->refs,
            &(struct ref){.type = (int)stmt_int(row, 1), .value = stmt_text(row, 2), .url = stmt_text(row, 3)});
    }
    return &index->refs;
}

static void write_refs(const struct writing *writing)
{
    static const char FILL_IN[] =
        "UPDATE ref SET made = made OR ?2, url = coalesce(url, ?3), title = coalesce(title, ?4),"
        " branch = coalesce(branch, ?5), merged = merged OR ?6, merged_ms = iif(merged, merged_ms, ?7) WHERE id = ?1";
    static const char INSERT[] = "INSERT INTO ref ({inserted(REF_FIELDS)}, id) VALUES ({parameters(REF_FIELDS)}, ?)";
    LIST_EACH (const struct ref, ref, writing->batch->refs) {
        struct ref_finder *finder = earlier_refs(writing);
        size_t next = finder->count, number = ref_finder_place(finder, ref);
        int64_t id = row_id(writing->key, ROW_REF, (int)number);
        if (number < next) {
            before_change(writing, id);
            index_write(writing->index, FILL_IN,
                        VALUES(id, ref->made, ref->url, ref->title, ref->branch, ref->merged, ref->merged_ms));
        } else {
            index_write_record(writing->index, INSERT, REF_FIELDS, ref, VALUES(id));
        }
        after_change(writing, id);
    }
}

static void write_checkpoint_row(const struct writing *writing, struct checkpoint row, int section, const char *text)
{
    static const char INSERT[] =
        "INSERT OR REPLACE INTO checkpoint ({inserted(CHECKPOINT_FIELDS)}, id, section)"
        " VALUES ({parameters(CHECKPOINT_FIELDS)}, ?, ?)";
    int64_t id = row_id(writing->key, ROW_CHECKPOINT, row.number * ROWS_PER_CHECKPOINT + 1 + section);
    row.title = text;
    index_write_record(writing->index, INSERT, CHECKPOINT_FIELDS, &row, VALUES(id, section));
    after_change(writing, id);
}

static void write_checkpoints(const struct writing *writing)
{
    LIST_EACH (const struct checkpoint, checkpoint, writing->batch->checkpoints) {
        write_checkpoint_row(writing, *checkpoint, TITLE_SECTION, checkpoint->title);
        for (int section = 0; section < SECTION_COUNT; section++)
            if (checkpoint->sections[section])
                write_checkpoint_row(writing, *checkpoint, section, checkpoint->sections[section]);
    }
}

/* These have no value for unknown, and a log's negative number must not lower a sum. */
static struct usage without_negative_extras(struct usage usage)
{
    usage.cache_write_1h = MAX(usage.cache_write_1h, 0);
    usage.web_searches = MAX(usage.web_searches, 0);
    usage.nano_aiu = MAX(usage.nano_aiu, 0);
    usage.premium_requests = MAX(usage.premium_requests, 0);
    return usage;
}

static void write_usage(const struct writing *writing)
{
    static const char INSERT[] =
        "INSERT OR REPLACE INTO spend ({inserted(USAGE_FIELDS)}, id) VALUES ({parameters(USAGE_FIELDS)}, ?)";
    LIST_EACH (const struct usage, usage, writing->batch->usage) {
        struct usage row = without_negative_extras(*usage);
        int64_t id = row_id(writing->key, ROW_UNSEARCHED, usage->number);
        index_write_record(writing->index, INSERT, USAGE_FIELDS, &row, VALUES(id));
    }
}

/* The documents of the turns that the batch cuts off, or of those that it has put in their place. */
static void read_last_documents(const struct writing *writing, struct numbers *ids, struct buf *text)
{
    static const char DOCUMENTS[] = "SELECT id, content FROM document WHERE id >= ?1 AND id <= ?2 AND turn >= ?3";
    int kept = writing->batch->kept_turns;
    /* Turns are the bulk of the text, and those that are kept are passed over. */
    const struct row_range ranges[] = {{row_first(writing->key), row_id(writing->key, ROW_TURN, 0) - 1},
                                       {row_id(writing->key, ROW_TURN, kept), row_last(writing->key)}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        struct stmt *row = index_select(writing->index, DOCUMENTS, VALUES(ranges[i].first, ranges[i].last, kept));
        while (index_next(writing->index, row)) {
            if (ids)
                LIST_ADD(*ids, stmt_int(row, 0));
            buf_join(text, "\n", stmt_text(row, 1));
        }
    }
}

/* The stored twin of history_rewind. */
static void rewind_rows(const struct writing *writing, struct buf *lost_text)
{
    static const char UNCOUNT_PROSE[] =
        "UPDATE session SET prose_bytes = prose_bytes - ("
        " SELECT total(length(CAST(prompt || coalesce(reply, '') AS BLOB))) FROM turn"
        " WHERE id BETWEEN ?2 AND {row_last(?1)}) WHERE key = ?1";
    static const char DELETE_TURNS[] = "DELETE FROM turn WHERE id BETWEEN ?2 AND {row_last(?1)}";
    static const char *const STEPS[] = {
        "DELETE FROM call" OF_SESSION " AND turn >= ?2",
        "DELETE FROM thought" OF_SESSION " AND turn >= ?2",
        "DELETE FROM touch" OF_SESSION " AND turn >= ?2",
        "DELETE FROM ref" OF_SESSION " AND turn >= ?2",
        "DELETE FROM checkpoint" OF_SESSION " AND turn >= ?2",
        "UPDATE spend SET turn = NULL" OF_SESSION " AND turn >= ?2",
    };
    static const char DELETE_UNTOUCHED_FILES[] =
        "DELETE FROM file" OF_SESSION " AND id NOT IN (SELECT file FROM touch" OF_SESSION ")";
    static const char RECOUNT_FILES[] =
        "UPDATE file SET tool = t.tool, turn = t.turn, time_ms = t.time_ms, reads = t.reads, edits = t.edits,"
        " inferred_edits = t.inferred_edits FROM ("
        " SELECT file, min(id), tool, turn, time_ms,"
        "  sum(kind = {TOUCH_READ}) AS reads, sum(kind <> {TOUCH_READ}) AS edits, sum(inferred) AS inferred_edits"
        " FROM touch" OF_SESSION " GROUP BY file) t WHERE file.id = t.file";
    struct index *index = writing->index;
    struct numbers ids = {0};
    read_last_documents(writing, &ids, lost_text);
    LIST_EACH (const int64_t, id, ids)
        before_change(writing, *id);
    int64_t first_turn = row_id(writing->key, ROW_TURN, writing->batch->kept_turns);
    index_write(index, UNCOUNT_PROSE, VALUES(writing->key, first_turn));
    index_write(index, DELETE_TURNS, VALUES(writing->key, first_turn));
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        index_write(index, STEPS[i], VALUES(writing->key, writing->batch->kept_turns));
    bulk_shelves_rewind(index, writing->key, writing->batch->kept_turns);
    index_write(index, DELETE_UNTOUCHED_FILES, VALUES(writing->key));
    index_write(index, RECOUNT_FILES, VALUES(writing->key));
    /* A file stays if it was also touched outside those turns. */
    LIST_EACH (const int64_t, id, ids)
        after_change(writing, *id);
    LIST_RELEASE(ids);
}

static void forget_lost_words(const struct writing *writing, const struct buf *lost_text)
{
    struct buf text = {0};
    read_last_documents(writing, NULL, &text);
    search_tables_replace_text(writing->index, writing->key, lost_text->data, text.data);
    buf_release(&text);
}

static void write_session(const struct writing *writing)
{
    static const char INSERT[] =
        "INSERT INTO session ({inserted(SESSION_FIELDS)}, key, slot) VALUES ({parameters(SESSION_FIELDS)}, ?, ?)";
    static const char UPDATE[] =
        "UPDATE session SET ({inserted(SESSION_FIELDS)}) = ({parameters(SESSION_FIELDS)}) WHERE key = ?";
    struct session session = writing->batch->session;
    session.turn_count = next_number(writing, "SELECT max(id) FROM turn" OF_SESSION);
    session.source = text_or(session.source, "unknown");
    if (writing->is_new) {
        int64_t slot = word_starts_new_slot(writing->index);
        index_write_record(writing->index, INSERT, SESSION_FIELDS, &session, VALUES(writing->key, slot));
    } else {
        index_write_record(writing->index, UPDATE, SESSION_FIELDS, &session, VALUES(writing->key));
    }
}

void rows_write(struct index *index, int64_t key, const struct history *batch, bool is_new)
{
    struct writing writing = {.index = index, .key = key, .batch = batch, .is_new = is_new};
    struct buf lost_text = {0};
    if (is_new || batch->rewound)
        index->refs_key = 0;
    if (batch->rewound && !is_new)
        rewind_rows(&writing, &lost_text);
    write_turns(&writing, &lost_text);
    write_calls(&writing);
    write_thoughts(&writing);
    write_touches(&writing);
    write_refs(&writing);
    write_checkpoints(&writing);
    write_usage(&writing);
    spend_packs_write(index, key, batch);
    write_session(&writing);
    label_write(index, key, !is_new);
    if (is_new)
        documents_add(index, row_first(key), row_last(key));
    if (lost_text.length)
        forget_lost_words(&writing, &lost_text);
    buf_release(&lost_text);
}

void rows_delete(struct index *index, int64_t key)
{
    static const char *const DELETES[] = {
        "DELETE FROM label" OF_SESSION,      "DELETE FROM turn" OF_SESSION,        "DELETE FROM call" OF_SESSION,
        "DELETE FROM thought" OF_SESSION,    "DELETE FROM file" OF_SESSION,        "DELETE FROM touch" OF_SESSION,
        "DELETE FROM ref" OF_SESSION,        "DELETE FROM checkpoint" OF_SESSION,  "DELETE FROM spend" OF_SESSION,
        "DELETE FROM spend_pack" OF_SESSION, "DELETE FROM session WHERE key = ?1",
    };
    if (!index_number(index, "SELECT 1 FROM session WHERE key = ?1", VALUES(key)))
        return;
    documents_remove(index, row_first(key), row_last(key));
    search_tables_delete(index, key);
    for (size_t i = 0; i < COUNT_OF(DELETES); i++)
        index_write(index, DELETES[i], VALUES(key));
}
