#include "src/marking.h"

#include "store/report/origin/origin.h"

static bool run(struct invocation *invocation, struct error *err)
{
    const char *revision = invocation->operands.count > 1 ? invocation->operands.items[1] : "HEAD";
    struct session session;
    struct mark mark;
    if (!operand_session(invocation, 0, &session, err) ||
        !binding_make(&session, ".", revision, MARK_BOUND, &invocation->arena, &mark, err))
        return false;
    struct mark_changes changes = {0};
    LIST_ADD(changes.added, mark);
    if (!mark_changes_commit(&changes, invocation, err))
        return false;
    print_session_change(invocation, arena_printf(&invocation->arena, "Bound %.7s to", mark.value), &session);
    return true;
}

const struct command bind_command = {
    .name = "bind",
    .operands = "ID [REV]",
    .summary = "Say that a session is behind a commit",
    .details = "REV, HEAD by default, is looked for in the current repository and then in the session's.",
    .flags = READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = 2,
    .run = run,
};
