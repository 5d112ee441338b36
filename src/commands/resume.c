#include "src/command.h"
#include "src/output/output.h"

#include "store/live/wording.h"
#include "store/ops/session_id.h"
#include "store/query/resume.h"
#include "store/query/sessions.h"
#include "store/util/text.h"

#include <string.h>
#include <unistd.h>

/* Cleaning would turn it into another command. */
static bool print_command(const struct resume_command *command, struct error *err)
{
    struct buf clean = {0};
    text_add_clean(&clean, command->line, strlen(command->line));
    bool unchanged = text_equal(clean.data, command->line);
    buf_release(&clean);
    if (!unchanged)
        return error_set(err, ERROR_FAILED,
                         "the command cannot be printed: the session's folder or id has control characters");
    if (command->note)
        print_warning("%s", command->note);
    print_styled(STYLE_PLAIN, "%s\n", command->line);
    return true;
}

static bool run_client(const struct resume_command *command, struct error *err)
{
    if (command->note && !command->lacks_folder)
        print_warning("%s", command->note);
    return resume_command_run(command, err);
}

static bool agrees_to_second_client(const struct attendee *attendee, struct error *err)
{
    struct buf warning = {0};
    attendee_add_warning(&warning, attendee);
    char *question = xformat("%s " SECOND_CLIENT_QUESTION, warning.data);
    bool agrees = confirm(question);
    if (!agrees && isatty(STDIN_FILENO))
        error_set(err, ERROR_CANCELLED, "nothing was started");
    else if (!agrees)
        error_set(err, ERROR_FAILED, "%s --again starts a second client on it", warning.data);
    free(question);
    buf_release(&warning);
    return agrees;
}

/* Sets `arrived` if the session runs in a pane that is now on screen. Fails if it runs, and is to be left alone. */
static bool join_if_running(struct invocation *invocation, const char *id, bool *arrived, struct error *err)
{
    struct roll_call roll;
    bool ok = roll_call_take(invocation->query, 0, &roll, err);
    const struct attendee *attendee = roll_call_find(&roll, id);
    if (ok && attendee && !attendee->life.detached) {
        *arrived = tmux_is_ours(attendee->pane);
        ok = *arrived ? tmux_switch_to(attendee->pane, err) : agrees_to_second_client(attendee, err);
    }
    roll_call_release(&roll);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct session session;
    struct resume_command command = {0};
    bool only_print = invocation_option(invocation, "print");
    if (!only_print && invocation_option(invocation, "demo"))
        return error_set(err, ERROR_FAILED, "the demo's sessions are made up, so no client can resume them");
    const char *id = invocation->operands.count ? invocation->operands.items[0] : LAST_SESSION;
    bool arrived = false;
    if (!session_find(invocation->query, id, &invocation->arena, &session, err))
        return false;
    bool forks = invocation_option(invocation, "fork");
    bool ok = !forks || query_fork_command(invocation->query, &session, &command, err);
    if (ok && !only_print && !command.leaves_it_closed && !invocation_option(invocation, "again"))
        ok = join_if_running(invocation, session.id, &arrived, err);
    if (arrived && forks)
        print_warning("this session is running, so fork it there");
    if (ok && !arrived)
        ok = (forks || query_resume_command(invocation->query, &session, &command, err)) &&
             (only_print ? print_command(&command, err) : run_client(&command, err));
    resume_command_release(&command);
    return ok;
}

const struct command resume_command = {
    .name = "resume",
    .operands = "[ID]",
    .summary = "Go back into a session in its own client",
    .details =
        "Runs the client's resume command in the session's folder, or in its repository if that is gone. An ID may be "
        "any unique prefix. Without one it is "
        "`last`: the newest session of this repository, else of any. For a session that is running, it switches to its "
        "tmux pane, or else says where it runs and asks.",
    .options = (const struct option_info[]){{"print", NULL, "Print the command, quoted for a shell, and do not run it"},
                                            {"fork", NULL, "Go on in a copy of the session, where its client can"},
                                            {"again", NULL, "Start a client even if the session is running"},
                                            {0}},
    .flags = READS_HISTORY,
    .most_operands = 1,
    .run = run,
};
