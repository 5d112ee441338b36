#include "store/exchange/import.h"

#include "store/archive/archive_name.h"
#include "store/exchange/export.h"
#include "store/exchange/history_file.h"
#include "store/exchange/mask.h"
#include "store/journal/journal.h"
#include "store/record/fields.h"
#include "store/record/history_jsonl.h"
#include "store/record/history_reader.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <unistd.h>

struct import {
    struct query *query;
    const struct settings *settings;
    struct import_result *result;
    struct map known_marks; /* by mark_key */
    struct map mark_times;  /* by rivals_key: when the one that stands was made */
    struct history new_marks;
};

static uint64_t mark_key(const char *session_id, int kind, const char *value)
{
    return hash_mix(hash_mix(hash_text(session_id), (uint64_t)kind), hash_text(value));
}

/* Marks that replace each other share it: a session's names, and the binding and unbinding of one commit. */
static uint64_t rivals_key(const struct mark *mark)
{
    return mark_key(mark->session_id, mark->kind == MARK_UNBOUND ? MARK_BOUND : mark->kind,
                    mark->kind == MARK_NAME ? "" : mark->value);
}

static void remember_mark(struct import *import, const struct mark *mark)
{
    /* An export holds a note with its credentials masked, which is still the same note. */
    struct buf masked = {0};
    mask_text(&masked, mark->value);
    map_add(&import->known_marks, mark_key(mark->session_id, mark->kind, mark->value));
    map_add(&import->known_marks, mark_key(mark->session_id, mark->kind, masked.data));
    map_put(&import->mark_times, rivals_key(mark), mark->time_ms ? mark->time_ms : INT64_MAX);
    buf_release(&masked);
}

static bool is_hidden(const struct import *import, const char *id)
{
    return id && map_get(&import->known_marks, mark_key(id, MARK_HIDDEN, ""), NULL);
}

static void take_mark(struct import *import, const struct mark *mark)
{
    int64_t rival_ms;
    if (is_hidden(import, mark->session_id) ||
        map_get(&import->known_marks, mark_key(mark->session_id, mark->kind, mark->value), NULL) ||
        (map_get(&import->mark_times, rivals_key(mark), &rival_ms) && rival_ms >= mark->time_ms))
        return;
    remember_mark(import, mark);
    LIST_ADD(import->new_marks.marks, *mark);
    fields_copy_text(MARK_FIELDS, LIST_LAST(import->new_marks.marks), &import->new_marks.arena);
}

/* Another device's copy may be withdrawn, so one that is only as full is worth keeping here. */
static bool improves_on_index(struct query *query, const struct history *incoming, bool *is_known, bool *has_log)
{
    struct history known = {0};
    struct error shortfall;
    const char *id = incoming->session.id;
    bool found = query_find_session(query, id, &known.arena, &known.session, NULL) && text_equal(known.session.id, id);
    bool own_log = found && !known.session.archived;
    *has_log = own_log && !known.session.device;
    history_release(&known);
    *is_known |= found;
    bool improves = !own_log || !export_load(query, id, &known, &shortfall, NULL) ||
                    (known.session.device ? !history_is_fuller(&known, incoming) : history_is_fuller(incoming, &known));
    history_release(&known);
    return improves;
}

static bool write_session(const char *folder, const struct history *history, struct error *err)
{
    char *path = archive_path(folder, history->session.id);
    struct buf lines = {0};
    history_write_whole_jsonl(history, &lines);
    bool ok = folder_make(folder, err) && file_replace(path, lines.data, lines.length, FILE_SYNCED, err);
    buf_release(&lines);
    free(path);
    return ok;
}

static void take_session(struct import *import, struct history *history)
{
    char *path = archive_path(import->settings->archive_folder, history->session.id);
    struct history archived;
    bool is_known = history_file_load(path, history->session.id, &archived), has_log = false;
    bool improves = (!is_known || history_is_fuller(history, &archived)) &&
                    improves_on_index(import->query, history, &is_known, &has_log);
    /* A log comes before a copy, but goes on from an earlier part whose messages it can tell from its own. */
    const char *folder =
        has_log && history->claims.count ? import->settings->earlier_folder : import->settings->archive_folder;
    struct error cause;
    if (!improves)
        import->result->unchanged++;
    else if (write_session(folder, history, &cause))
        ++*(is_known ? &import->result->updated : &import->result->added);
    else
        notices_add(&import->result->notices, "%s", cause.message);
    history_release(&archived);
    free(path);
}

static void take_history(void *context, struct history *history)
{
    struct import *import = context;
    struct session *session = &history->session;
    if (is_hidden(import, session->id) || is_hidden(import, session->parent_id)) {
        map_add(&import->known_marks, mark_key(session->id, MARK_HIDDEN, "")); /* for its own subagents */
        import->result->hidden++;
        return;
    }
    /* In the journal they can be changed, which they could not in the archive. */
    LIST_EACH (const struct mark, mark, history->marks)
        take_mark(import, mark);
    LIST_RELEASE(history->marks);
    session->device = NULL;
    if (session->id)
        take_session(import, history);
}

static bool save_marks(const struct import *import, struct error *err)
{
    if (!import->new_marks.marks.count)
        return true;
    struct journal *journal = journal_open(import->settings, err);
    bool ok = journal && journal_begin(journal, err);
    if (ok) {
        LIST_EACH (const struct mark, mark, import->new_marks.marks)
            ok = ok && journal_add_mark(journal, mark, err);
        ok = journal_end(journal, ok, err);
    }
    if (journal)
        journal_close(journal);
    import->result->marks = ok ? (int64_t)import->new_marks.marks.count : 0;
    return ok;
}

static void import_file(struct import *import, const char *path)
{
    struct error cause;
    bool is_input = text_equal(path, "-");
    const char *name = is_input ? "standard input" : path;
    struct jsonl *file =
        is_input ? jsonl_from_descriptor(STDIN_FILENO, name) : jsonl_open(path, (struct jsonl_place){0}, &cause);
    if (!file || !history_file_each(file, name, take_history, import, &import->result->notices, &cause))
        notices_add(&import->result->notices, "%s", cause.message);
}

bool import_files(struct query *query, const struct strings *paths, struct import_result *result, struct error *err)
{
    struct import import = {.query = query, .settings = query_settings(query), .result = result};
    struct history journal = {0};
    bool ok = journal_read_marks(import.settings, &journal, err);
    LIST_EACH (const struct mark, mark, journal.marks)
        remember_mark(&import, mark);
    for (size_t i = 0; ok && i < paths->count; i++)
        import_file(&import, paths->items[i]);
    ok = ok && save_marks(&import, err);
    history_release(&journal);
    history_release(&import.new_marks);
    map_release(&import.known_marks);
    map_release(&import.mark_times);
    return ok;
}
