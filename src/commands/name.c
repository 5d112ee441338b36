#include "src/marking.h"

static bool run(struct invocation *invocation, struct error *err)
{
    bool removing = invocation_option(invocation, "remove");
    const char *name = mark_value(MARK_NAME, invocation_text(invocation, 1), &invocation->arena);
    if (removing == (*name != '\0'))
        return error_set(err, ERROR_USAGE, "give either a name or --remove");
    struct session session;
    if (!operand_session(invocation, 0, &session, err))
        return false;
    struct mark_changes changes = {0};
    if (!(removing ? marks_remove(&changes, session.id, MARK_NAME, NULL, err)
                   : marks_add(&changes, session.id, MARK_NAME, name, err)))
        return false;
    if (!mark_changes_commit(&changes, invocation, err) ||
        !query_find_session(invocation->query, session.id, &invocation->arena, &session, err))
        return false;
    print_session_change(invocation, removing ? "Took the name off" : "Named", &session);
    return true;
}

const struct command name_command = {
    .name = "name",
    .operands = "ID [NAME…]",
    .summary = "Give a session a title of your own",
    .details = "The name is daybook's alone; the agent keeps its own.",
    .options = (const struct option_info[]){{"remove", NULL, "Go back to the agent's title"}, {0}},
    .flags = READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
