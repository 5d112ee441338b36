#include "src/marking.h"

#include "store/report/origin/origin.h"

static bool run(struct invocation *invocation, struct error *err)
{
    struct session session;
    struct strings revisions = {0};
    struct mark_changes changes = {0};
    bool ok = operand_session(invocation, 0, &session, err);
    if (invocation->operands.count > 1)
        LIST_ADD(revisions, invocation->operands.items[1]);
    else
        ok = ok && session_marks(invocation, &session, MARK_BOUND, &revisions, err) &&
             (revisions.count || error_set(err, ERROR_USAGE, "that session is bound to no commit; name one as REV"));
    for (size_t i = 0; ok && i < revisions.count; i++) {
        struct mark mark = {0};
        ok = binding_make(&session, ".", revisions.items[i], MARK_UNBOUND, &invocation->arena, &mark, err);
        revisions.items[i] = mark.value;
        LIST_ADD(changes.added, mark);
    }
    ok = ok && mark_changes_commit(&changes, invocation, err);
    for (size_t i = 0; ok && i < revisions.count; i++)
        print_session_change(invocation, arena_printf(&invocation->arena, "Unbound %.7s from", revisions.items[i]),
                             &session);
    mark_changes_release(&changes);
    LIST_RELEASE(revisions);
    return ok;
}

const struct command unbind_command = {
    .name = "unbind",
    .operands = "ID [REV]",
    .summary = "Say that a session is not behind a commit",
    .details =
        "It also overrules what was recorded or inferred, until you bind the two. Without REV it applies to "
        "every commit that the session is bound to.",
    .flags = READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = 2,
    .run = run,
};
