#include "src/marking.h"

static bool run(struct invocation *invocation, struct error *err)
{
    bool removing = invocation_option(invocation, "remove");
    struct session_list sessions = {0};
    struct mark_changes changes = {0};
    bool ok = operand_sessions(invocation, &sessions, err);
    LIST_EACH (const struct session, session, sessions) {
        struct mark mark = {.session_id = session->id, .kind = MARK_STAR, .value = ""};
        if (removing)
            LIST_ADD(changes.removed, mark);
        else
            LIST_ADD(changes.added, mark);
    }
    ok = ok && mark_changes_commit(&changes, invocation, err);
    LIST_EACH (const struct session, session, sessions)
        if ((ok = ok && (!removing || require_mark_gone(invocation, session, MARK_STAR, "", err))))
            print_session_change(invocation, removing ? "Unstarred" : "Starred", session);
    mark_changes_release(&changes);
    session_list_release(&sessions);
    return ok;
}

const struct command star_command = {
    .name = "star",
    .operands = "ID…",
    .summary = "Star sessions",
    .details = "Search for is:starred to list them. prune spares them.",
    .options = (const struct option_info[]){{"remove", NULL, "Take the star off"}, {0}},
    .flags = READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
