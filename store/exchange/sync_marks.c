#include "store/exchange/sync_marks.h"

#include "store/archive/sync_folder.h"
#include "store/exchange/mask.h"
#include "store/record/history_jsonl.h"
#include "store/record/history_reader.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <string.h>

bool sent_marks_load(const char *path, struct sent_marks *out, struct error *err)
{
    *out = (struct sent_marks){0};
    struct stat status;
    out->exists = sync_stat_file(path, &status, NULL);
    struct jsonl *file = out->exists ? jsonl_open(path, (struct jsonl_place){0}, err) : NULL;
    if (!file)
        return !out->exists;
    /* Open from the start, so that damage to the first line costs no mark. */
    struct history_reader reader = {.in_batch = true};
    struct error cause = {0};
    out->from_journal = SIZE_MAX;
    for (struct jsonl_record record; cause.kind != ERROR_LIMIT && jsonl_next(file, &record);) {
        if (json_is(record.value, "type", "end"))
            out->from_journal = MIN(out->from_journal, reader.history.marks.count);
        else if (json_is(record.value, "type", "mark") || json_int(record.value, "daybook", 0) > HISTORY_FORMAT_VERSION)
            history_read_line(&reader, record.value, &cause);
    }
    history_reader_finish(&reader);
    out->file = reader.history;
    out->from_journal = MIN(out->from_journal, out->file.marks.count);
    return jsonl_close(file, err) &&
           (cause.kind != ERROR_LIMIT || error_set(err, ERROR_FAILED, "%s: %s", path, cause.message));
}

static uint64_t key_of(const struct mark *mark, bool by_time)
{
    uint64_t key = hash_mix(hash_text(mark->session_id), (uint64_t)mark->kind);
    return hash_mix(key, by_time ? (uint64_t)mark->time_ms : hash_text(mark->value));
}

/* A mark that was masked on its way is known by its time, since its value depends on what masking found then. */
static bool is_masked(const struct mark *mark)
{
    return strstr(mark->value, MASK) != NULL;
}

static void add_keys(struct map *keys, const struct history *holder)
{
    LIST_EACH (const struct mark, mark, holder->marks) {
        map_add(keys, key_of(mark, false));
        map_add(keys, key_of(mark, true));
    }
}

static bool has_copy_of(const struct map *keys, const struct mark *sent)
{
    return map_get(keys, key_of(sent, false), NULL) || (is_masked(sent) && map_get(keys, key_of(sent, true), NULL));
}

/* Marks of one group replace each other: a session's names, or a binding and its denial. 0 for any other. */
static uint64_t rivalry_of(const struct mark *mark)
{
    if (mark->kind == MARK_NAME)
        return hash_mix(hash_text(mark->session_id), 0) | 1;
    if (mark->kind == MARK_BOUND || mark->kind == MARK_UNBOUND)
        return hash_mix(hash_text(mark->session_id), hash_text(mark->value)) | 1;
    return 0;
}

bool sent_marks_find_lost(const struct sent_marks *sent, struct journal *journal, const struct history *agents,
                          struct history *own, struct error *err)
{
    struct map known = {0}, rivals = {0};
    add_keys(&known, own);
    add_keys(&known, agents);
    LIST_EACH (const struct mark, mark, own->marks)
        if (rivalry_of(mark))
            map_put(&rivals, rivalry_of(mark), mark->time_ms);
    bool ok = true;
    for (size_t i = 0; ok && i < sent->from_journal; i++) {
        const struct mark *mark = &sent->file.marks.items[i];
        int64_t rival_ms;
        bool removed = false;
        if (has_copy_of(&known, mark) || (map_get(&rivals, rivalry_of(mark), &rival_ms) && rival_ms >= mark->time_ms))
            continue;
        ok = journal_was_removed(journal, mark, false, &removed, err) &&
             (removed || !is_masked(mark) || journal_was_removed(journal, mark, true, &removed, err));
        if (ok && !removed)
            LIST_ADD(own->marks, *mark);
    }
    map_release(&known);
    map_release(&rivals);
    return ok;
}

static enum marks_fate fate_of(const struct marks_update *update, const struct mark *mark)
{
    int64_t fate = MARKS_LEAVE;
    if (mark->kind != MARK_HIDDEN)
        map_get(update->fates, hash_text(mark->session_id), &fate);
    return (enum marks_fate)fate;
}

static int by_time(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return COMPARE(a->time_ms, b->time_ms);
    int order = strcmp(a->session_id, b->session_id);
    if (!order)
        order = COMPARE(a->kind, b->kind);
    return order ? order : strcmp(a->value, b->value);
}

static void choose(const struct marks_update *update, const struct history *now, const struct map *was_sent,
                   struct history *going)
{
    LIST_EACH (const struct mark, mark, now->marks) {
        enum marks_fate fate = fate_of(update, mark);
        bool is_there = map_get(was_sent, key_of(mark, false), NULL) || map_get(was_sent, key_of(mark, true), NULL);
        if (fate == MARKS_STAY ? is_there : fate != MARKS_LEAVE)
            LIST_ADD(going->marks, *mark);
    }
}

static size_t write_batch(const struct marks_update *update, struct history *going, struct buf *out)
{
    size_t masked = update->mask ? mask_history(going) : 0;
    LIST_SORT(going->marks, by_time);
    history_write_marks_jsonl(going, out);
    return masked;
}

size_t sent_marks_update(const struct sent_marks *sent, const struct marks_update *update, struct buf *out)
{
    struct map was_sent = {0}, in_journal = {0}, in_agents = {0};
    struct history ours = {0}, theirs = {0}, agents = {0};
    LIST_EACH (const struct mark, mark, sent->file.marks) {
        map_add(&was_sent, key_of(mark, false));
        map_add(&was_sent, key_of(mark, is_masked(mark)));
    }
    add_keys(&in_journal, update->journal);
    add_keys(&in_agents, update->agents);
    LIST_EACH (const struct mark, mark, update->agents->marks)
        if (!map_get(&in_journal, key_of(mark, false), NULL))
            LIST_ADD(agents.marks, *mark);
    choose(update, update->journal, &was_sent, &ours);
    choose(update, &agents, &was_sent, &theirs);
    for (size_t i = sent->from_journal; i < sent->file.marks.count; i++) {
        const struct mark *mark = &sent->file.marks.items[i];
        enum marks_fate fate = fate_of(update, mark);
        if ((fate == MARKS_STAY || fate == MARKS_GO_ADRIFT) && !has_copy_of(&in_agents, mark) &&
            !has_copy_of(&in_journal, mark))
            LIST_ADD(theirs.marks, *mark);
    }
    size_t masked = 0;
    if (sent->exists || ours.marks.count || theirs.marks.count)
        masked += write_batch(update, &ours, out);
    if (theirs.marks.count)
        masked += write_batch(update, &theirs, out);
    history_release(&ours);
    history_release(&theirs);
    history_release(&agents);
    map_release(&was_sent);
    map_release(&in_journal);
    map_release(&in_agents);
    return masked;
}
