#include "src/marking.h"

#include "src/output/output.h"
#include "store/git/hook.h"
#include "store/report/origin/origin.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <unistd.h>

enum {
    LONGEST_DELAY_SECONDS = 10
};

static bool bind_new_commit(struct invocation *invocation, struct error *err)
{
    /* git waits for its hook. What was indexed by then stays, so a first run that is cut short is not in vain. */
    alarm(LONGEST_DELAY_SECONDS);
    struct history bindings = {0};
    struct mark_changes changes = {0};
    bool ok =
        invocation_open_history(invocation, err) && bindings_for_new_commit(invocation->query, NULL, &bindings, err);
    LIST_EACH (const struct mark, mark, bindings.marks)
        LIST_ADD(changes.added, *mark);
    ok = ok && (!changes.added.count || mark_changes_commit(&changes, invocation, err));
    if (ok)
        print_styled(STYLE_PLAIN, "Bound %s to HEAD.\n", number_of((int64_t)bindings.marks.count, "session").text);
    mark_changes_release(&changes);
    history_release(&bindings);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *action = invocation->operands.count ? invocation->operands.items[0] : "status";
    if (!text_is_one_of(action, (const char *const[]){"install", "uninstall", "status", "run", NULL}))
        return error_set(err, ERROR_USAGE, "hook takes install, uninstall, status or run, not %s", action);
    if (text_equal(action, "run"))
        return bind_new_commit(invocation, err);
    const char *path = hook_path(".", &invocation->arena, err);
    if (!path)
        return false;
    bool installed = hook_is_installed(path);
    const char *outcome = installed ? "The hook is installed in" : "The hook is not installed in";
    if (text_equal(action, "install")) {
        if (!hook_install(path, process_self(), err))
            return false;
        outcome = installed ? "Updated the hook in" : "Installed the hook in";
    } else if (text_equal(action, "uninstall") && installed) {
        if (!hook_uninstall(path, err))
            return false;
        outcome = "Removed the hook from";
    }
    print_styled(STYLE_PLAIN, "%s %s\n", outcome, path);
    return true;
}

const struct command hook_command = {
    .name = "hook",
    .operands = "[install|uninstall|status|run]",
    .summary = "Bind sessions to commits as you make them",
    .details =
        "install adds a post-commit hook to the current repository. After each commit it binds the worktree's "
        "sessions that had uncommitted changes to the commit's files. It keeps an existing hook, honours "
        "core.hooksPath and never fails a commit. run is what the hook runs.",
    .most_operands = 1,
    .run = run,
};
