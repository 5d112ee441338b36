#include "src/marking.h"

#include "src/output/output.h"
#include "store/journal/journal.h"
#include "store/query/last_copy.h"
#include "store/query/originals.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>
#include <unistd.h>

enum {
    TITLE_LIMIT = 60,
    MOST_PATHS_SHOWN = 20
};

bool mark_changes_commit(struct mark_changes *changes, struct invocation *invocation, struct error *err)
{
    struct journal *journal = journal_open(&invocation->settings, err);
    bool ok = journal && journal_begin(journal, err);
    if (ok) {
        LIST_EACH (const struct mark, mark, changes->removed)
            ok = ok &&
                 journal_remove_mark(journal, mark->session_id, (enum mark_kind)mark->kind, mark->value, NULL, err);
        LIST_EACH (const struct mark, mark, changes->added)
            ok = ok && journal_add_mark(journal, mark, err);
        ok = journal_end(journal, ok, err);
    }
    if (journal)
        journal_close(journal);
    mark_changes_release(changes);
    return ok && invocation_open_history(invocation, err);
}

void mark_changes_release(struct mark_changes *changes)
{
    LIST_RELEASE(changes->added);
    LIST_RELEASE(changes->removed);
}

bool operand_session(struct invocation *invocation, size_t operand, struct session *out, struct error *err)
{
    return query_find_session(invocation->query, invocation->operands.items[operand], &invocation->arena, out, err);
}

bool operand_sessions(struct invocation *invocation, struct session_list *out, struct error *err)
{
    for (size_t i = 0; i < invocation->operands.count; i++) {
        struct session session;
        if (!operand_session(invocation, i, &session, err))
            return false;
        LIST_ADD(*out, session);
    }
    return true;
}

bool session_marks(struct invocation *invocation, const struct session *session, enum mark_kind kind,
                   struct strings *out, struct error *err)
{
    struct history history = {0};
    bool ok = query_history(invocation->query, session->id, PART_MARKS, &history, err);
    LIST_EACH (const struct mark, mark, history.marks)
        if (mark->kind == (int)kind)
            LIST_ADD(*out, arena_strdup(&invocation->arena, mark->value));
    history_release(&history);
    return ok;
}

bool require_mark_gone(struct invocation *invocation, const struct session *session, enum mark_kind kind,
                       const char *value, struct error *err)
{
    struct strings values = {0};
    bool ok = session_marks(invocation, session, kind, &values, err);
    if (ok && strings_contain(&values, value))
        ok = error_set(err, ERROR_FAILED,
                       "that %s comes from AgentLog or another device, so it can only be removed there",
                       MARK_KIND_NAMES[kind]);
    LIST_RELEASE(values);
    return ok;
}

void print_session_change(struct invocation *invocation, const char *verb, const struct session *session)
{
    print_styled(STYLE_PLAIN, "%s ", verb);
    print_styled(STYLE_MUTED, "%s  ", session_short_id(session->id, &invocation->arena));
    print_styled(STYLE_PLAIN, "%s\n", arena_adopt(&invocation->arena, text_line(session->title, TITLE_LIMIT)));
}

static void sort_without_repeats(struct strings *paths)
{
    LIST_SORT(*paths, compare_strings);
    size_t kept = 0;
    LIST_EACH (const char *, path, *paths)
        if (!kept || strcmp(paths->items[kept - 1], *path) != 0)
            paths->items[kept++] = *path;
    paths->count = kept;
}

/* Too many files are shown by the folders that hold them. */
static void print_paths(struct strings *paths, struct arena *arena)
{
    sort_without_repeats(paths);
    for (size_t deepest = SIZE_MAX; paths->count > MOST_PATHS_SHOWN && deepest > 1; sort_without_repeats(paths)) {
        deepest = 0;
        LIST_EACH (const char *, path, *paths)
            deepest = MAX(deepest, (size_t)(path_name(*path) - *path));
        LIST_EACH (const char *, path, *paths)
            if ((size_t)(path_name(*path) - *path) == deepest)
                *path = arena_adopt(arena, path_folder(*path));
    }
    if (paths->count)
        print_text("The agents' own files were not touched. They are in:\n");
    LIST_EACH (const char *, path, *paths)
        print_styled(STYLE_PLAIN, "  %s\n", *path);
}

bool hide_sessions(struct invocation *invocation, const struct session_list *sessions, struct error *err)
{
    struct mark_changes changes = {0};
    struct strings paths = {0};
    bool ok = true;
    int64_t last_copies = 0;
    LIST_EACH (const struct session, session, *sessions) {
        bool is_last = false;
        ok = ok && query_is_last_copy(invocation->query, session, &is_last, err);
        last_copies += is_last;
        LIST_ADD(changes.added, (struct mark){.session_id = session->id, .kind = MARK_HIDDEN, .value = ""});
        ok = ok && query_source_paths(invocation->query, session, &invocation->arena, &paths, err);
    }
    ok = ok && mark_changes_commit(&changes, invocation, err);
    if (ok) {
        print_styled(STYLE_PLAIN, "Hid %s.", number_of((int64_t)sessions->count, "session").text);
        if (last_copies)
            print_styled(STYLE_PLAIN, " Deleted the only copy of %s.", number_grouped(last_copies).text);
        if (last_copies < (int64_t)sessions->count)
            print_text(last_copies ? " `daybook unhide` brings back the others." : " `daybook unhide` undoes that.");
        print_text("\n");
        print_paths(&paths, &invocation->arena);
    }
    mark_changes_release(&changes);
    LIST_RELEASE(paths);
    return ok;
}

bool user_agrees(struct invocation *invocation, const char *question, const char *done, struct error *err)
{
    if (invocation_option(invocation, "yes"))
        return true;
    if (!isatty(STDIN_FILENO))
        return error_set(err, ERROR_USAGE, "nothing was %s: there is no terminal to ask on, so add --yes", done);
    return confirm(question) || error_set(err, ERROR_CANCELLED, "nothing was %s", done);
}
