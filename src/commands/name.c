#include "src/marking.h"

#include "store/util/text.h"

static bool run(struct invocation *invocation, struct error *err)
{
    bool removing = invocation_option(invocation, "remove");
    const char *name = arena_adopt(&invocation->arena, text_line(invocation_text(invocation, 1), SIZE_MAX));
    if (removing == (*name != '\0'))
        return error_set(err, ERROR_USAGE, "give either a name or --remove");
    struct session session;
    if (!operand_session(invocation, 0, &session, err))
        return false;
    struct mark_changes changes = {0};
    if (removing)
        LIST_ADD(changes.removed, (struct mark){.session_id = session.id, .kind = MARK_NAME});
    else
        LIST_ADD(changes.added, (struct mark){.session_id = session.id, .kind = MARK_NAME, .value = name});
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
