#include "src/marking.h"

static bool run(struct invocation *invocation, struct error *err)
{
    bool removing = invocation_option(invocation, "remove");
    struct session_list sessions = {0};
    struct mark_changes changes = {0};
    bool ok = operand_sessions(invocation, &sessions, err);
    LIST_EACH (const struct session, session, sessions)
        ok = ok && (removing ? marks_remove : marks_add)(&changes, session->id, MARK_STAR, "", err);
    ok = ok && mark_changes_commit(&changes, invocation, err);
    for (size_t i = 0; ok && i < sessions.count; i++)
        print_session_change(invocation, removing ? "Unstarred" : "Starred", &sessions.items[i]);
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
