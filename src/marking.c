#include "src/marking.h"

#include "src/output/output.h"
#include "store/ops/session_id.h"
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
    bool ok = marks_apply(changes, &invocation->settings, invocation->query, err);
    mark_changes_release(changes);
    return ok && invocation_open_history(invocation, err);
}

bool operand_session(struct invocation *invocation, size_t operand, struct session *out, struct error *err)
{
    return session_find(invocation->query, invocation->operands.items[operand], &invocation->arena, out, err);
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
    return marks_of_session(invocation->query, session->id, kind, &invocation->arena, out, err);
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
        if (session->key) /* the index knows no files of an excluded one */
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
