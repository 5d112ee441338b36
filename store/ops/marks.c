#include "store/ops/marks.h"

#include "store/journal/journal.h"
#include "store/query/mark_origin.h"
#include "store/record/tag.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

static const char *note_value(const char *typed, struct arena *arena)
{
    size_t length = strlen(typed);
    while (length && isspace((unsigned char)typed[length - 1]))
        length--;
    struct buf note = {0};
    text_add_valid(&note, typed, length);
    return arena_take(arena, &note);
}

const char *mark_value(enum mark_kind kind, const char *typed, struct arena *arena)
{
    if (kind == MARK_NOTE)
        return note_value(text_or(typed, ""), arena);
    const char *line = arena_adopt(arena, text_line(typed, SIZE_MAX));
    return kind == MARK_TAG ? tag_name(line) : line;
}

static bool check_not_empty(enum mark_kind kind, const char *value, struct error *err)
{
    bool needs_text = kind == MARK_TAG || kind == MARK_NOTE || kind == MARK_NAME;
    return *value || !needs_text || error_set(err, ERROR_USAGE, "a %s cannot be empty", MARK_KIND_NAMES[kind]);
}

bool marks_add(struct mark_changes *changes, const char *session_id, enum mark_kind kind, const char *typed,
               struct error *err)
{
    const char *value = mark_value(kind, typed, &changes->arena);
    if (!check_not_empty(kind, value, err))
        return false;
    LIST_ADD(changes->added, (struct mark){.session_id = session_id, .kind = (int)kind, .value = value});
    return true;
}

bool marks_remove(struct mark_changes *changes, const char *session_id, enum mark_kind kind, const char *typed,
                  struct error *err)
{
    const char *value = arena_strdup(&changes->arena, typed);
    if (typed && kind == MARK_TAG)
        value = mark_value(kind, typed, &changes->arena);
    if (value && !check_not_empty(kind, value, err))
        return false;
    LIST_ADD(changes->removed, (struct mark){.session_id = session_id, .kind = (int)kind, .value = value});
    return true;
}

bool marks_toggle_star(struct mark_changes *changes, const struct settings *settings, const char *session_id,
                       bool *starred, struct error *err)
{
    struct history journal = {0};
    bool ok = journal_read_marks(settings, &journal, err);
    *starred = true;
    LIST_EACH (const struct mark, mark, journal.marks)
        if (mark->kind == MARK_STAR && text_equal(mark->session_id, session_id))
            *starred = false;
    history_release(&journal);
    return ok && (*starred ? marks_add : marks_remove)(changes, session_id, MARK_STAR, "", err);
}

static bool check_removable(struct query *query, const struct mark *mark, struct error *err)
{
    bool is_foreign = false;
    if (query && mark->value && !query_mark_is_foreign(query, mark, &is_foreign, err))
        return false;
    return !is_foreign || error_set(err, ERROR_FAILED,
                                    "that %s comes from AgentLog or another device, so it can only be removed there",
                                    MARK_KIND_NAMES[mark->kind]);
}

/* The journal may hold a tag with its #, under which name it has to go too. */
static bool remove_mark(struct journal *journal, const struct history *stored, const struct mark *mark,
                        struct error *err)
{
    if (mark->kind != MARK_TAG || !mark->value)
        return journal_remove_mark(journal, mark->session_id, (enum mark_kind)mark->kind, mark->value, NULL, err);
    LIST_EACH (const struct mark, tag, stored->marks) {
        bool is_meant = tag->kind == MARK_TAG && text_equal(tag->session_id, mark->session_id) &&
                        text_equal(tag_name(tag->value), mark->value);
        if (is_meant && !journal_remove_mark(journal, tag->session_id, MARK_TAG, tag->value, NULL, err))
            return false;
    }
    return true;
}

static bool write_changes(struct journal *journal, const struct history *stored, const struct mark_changes *changes,
                          struct error *err)
{
    LIST_EACH (const struct mark, mark, changes->removed)
        if (!remove_mark(journal, stored, mark, err))
            return false;
    LIST_EACH (const struct mark, mark, changes->added)
        if (!journal_add_mark(journal, mark, err))
            return false;
    return true;
}

bool marks_apply(const struct mark_changes *changes, const struct settings *settings, struct query *query,
                 struct error *err)
{
    LIST_EACH (const struct mark, mark, changes->removed)
        if (!check_removable(query, mark, err))
            return false;

    struct history stored = {0};
    struct journal *journal = NULL;
    if (!changes->removed.count || journal_read_marks(settings, &stored, err))
        journal = journal_open(settings, err);
    bool ok = journal && journal_begin(journal, err) &&
              journal_end(journal, write_changes(journal, &stored, changes, err), err);
    journal_close(journal);
    history_release(&stored);
    return ok;
}

void mark_changes_release(struct mark_changes *changes)
{
    LIST_RELEASE(changes->added);
    LIST_RELEASE(changes->removed);
    arena_release(&changes->arena);
}

bool marks_of_session(struct query *query, const char *session_id, enum mark_kind kind, struct arena *arena,
                      struct strings *out, struct error *err)
{
    struct history history = {0};
    bool ok = query_history(query, session_id, PART_MARKS, &history, err);
    LIST_EACH (const struct mark, mark, history.marks)
        if (mark->kind == (int)kind)
            LIST_ADD(*out, arena_strdup(arena, mark->value));
    history_release(&history);
    return ok;
}
