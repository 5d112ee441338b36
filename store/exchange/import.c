#include "store/exchange/import.h"

#include "store/archive/copies.h"
#include "store/archive/keep.h"
#include "store/exchange/export.h"
#include "store/exchange/history_file.h"
#include "store/exchange/mask.h"
#include "store/journal/journal.h"
#include "store/record/fields.h"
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

/* False unless an agent's own log of the session is here. Another device's copy may be withdrawn, and does not count.
 */
static bool load_from_log(struct query *query, const char *id, bool *is_known, struct history *out)
{
    struct arena arena = {0};
    struct session session;
    struct error shortfall;
    *is_known = query_find_session(query, id, &arena, &session, NULL) && text_equal(session.id, id);
    bool has_log = *is_known && !session.archived && !session.device;
    arena_release(&arena);
    return has_log && export_load(query, id, out, &shortfall, NULL);
}

static void take_session(struct import *import, const struct history *history)
{
    struct import_result *result = import->result;
    struct history in_log = {0};
    struct error cause;
    unsigned kept;
    bool is_known, gained, has_log = load_from_log(import->query, history->session.id, &is_known, &in_log);
    is_known |= archive_has(import->settings, history->session.id);
    if (!archive_import(import->settings, history, has_log ? &in_log : NULL, &gained, &kept, &cause))
        notices_add(&result->notices, "%s", cause.message);
    else if (gained)
        ++*(is_known ? &result->updated : &result->added);
    else if (!(kept & KEPT_SET_ASIDE))
        result->unchanged++;
    result->set_aside += (kept & KEPT_SET_ASIDE) != 0;
    history_release(&in_log);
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
