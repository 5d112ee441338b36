#include "store/record/visited_folders.h"

#include "store/util/text.h"

#include <string.h>

#define FROM_COPY "+"  /* opens the line of such a folder */
#define INCOMPLETE "?" /* a line of its own */

enum {
    LONGEST_TEXT = 16 * 1024
};

static bool has_line(const char *text, const char *opening, const char *rest)
{
    size_t skip = strlen(opening), wanted = strlen(rest), length;
    for (const char *line; text_next_line(&text, &line, &length);)
        if (length == skip + wanted && memcmp(line, opening, skip) == 0 && memcmp(line + skip, rest, wanted) == 0)
            return true;
    return false;
}

static void add_line(struct session *session, const char *opening, const char *rest, struct arena *arena)
{
    if (!has_line(session->visited_folders, opening, rest))
        session->visited_folders =
            arena_printf(arena, "%s%s%s\n", text_or(session->visited_folders, ""), opening, rest);
}

void visited_folders_add(struct session *session, struct visit visit, struct arena *arena)
{
    const char *folder = visit.folder, *known = text_or(session->visited_folders, "");
    if (text_is_blank(folder) || text_equal(folder, session->cwd) || has_line(known, "", folder) ||
        (visit.from_copy && has_line(known, FROM_COPY, folder)))
        return;
    if (strlen(known) + strlen(folder) > LONGEST_TEXT || strpbrk(folder, "\r\n"))
        add_line(session, "", INCOMPLETE, arena);
    else
        add_line(session, visit.from_copy ? FROM_COPY : "", folder, arena);
}

void visited_folders_join(struct session *session, const struct session *copy, struct arena *arena)
{
    struct visits visits = visited_folders_list(copy, arena);
    visited_folders_add(session, (struct visit){copy->cwd, .from_copy = true}, arena);
    LIST_EACH (const struct visit, visit, visits)
        visited_folders_add(session, (struct visit){visit->folder, .from_copy = true}, arena);
    if (visits.incomplete)
        add_line(session, "", INCOMPLETE, arena);
    LIST_RELEASE(visits);
}

struct visits visited_folders_list(const struct session *session, struct arena *arena)
{
    struct visits visits = {0};
    size_t length;
    for (const char *rest = session->visited_folders, *line; text_next_line(&rest, &line, &length);) {
        const char *text = arena_strndup(arena, line, length), *copied = text_after(text, FROM_COPY);
        if (text_equal(text, INCOMPLETE))
            visits.incomplete = true;
        else
            LIST_ADD(visits, (struct visit){text_or(copied, text), copied != NULL});
    }
    if (session->last_cwd && !has_line(session->visited_folders, "", session->last_cwd))
        LIST_ADD(visits, (struct visit){session->last_cwd, false});
    return visits;
}
