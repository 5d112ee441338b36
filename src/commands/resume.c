#include "src/command.h"
#include "src/output/output.h"

#include "store/ops/session_id.h"
#include "store/query/originals.h"
#include "store/query/sessions.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <string.h>

/* Cleaning would turn it into another command. */
static bool print_command(const char *line, struct error *err)
{
    struct buf clean = {0};
    text_add_clean(&clean, line, strlen(line));
    bool unchanged = text_equal(clean.data, line);
    buf_release(&clean);
    if (!unchanged)
        return error_set(err, ERROR_FAILED,
                         "the command cannot be printed: the session's folder or id has control characters");
    print_styled(STYLE_PLAIN, "%s\n", line);
    return true;
}

static bool run_client(const struct resume_command *command, struct error *err)
{
    struct process client = {.argv = command->argv.items, .folder = command->folder};
    if (!process_run_attached(&client, err))
        return error_set(err, err->kind, "cannot resume: %s", err->message);
    return client.status == 0 || error_set(err, ERROR_FAILED, "%s ended with status %d", client.argv[0], client.status);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct session session;
    struct resume_command command = {0};
    bool only_print = invocation_option(invocation, "print");
    if (!only_print && invocation_option(invocation, "demo"))
        return error_set(err, ERROR_FAILED, "the demo's sessions are made up, so no client can resume them");
    const char *id = invocation->operands.count ? invocation->operands.items[0] : LAST_SESSION;
    bool ok = session_find(invocation->query, id, &invocation->arena, &session, err) &&
              query_resume_command(invocation->query, &session, &command, err) &&
              (only_print ? print_command(command.line, err) : run_client(&command, err));
    resume_command_release(&command);
    return ok;
}

const struct command resume_command = {
    .name = "resume",
    .operands = "[ID]",
    .summary = "Go back into a session in its own client",
    .details =
        "Runs the client's resume command in the session's folder. An ID may be any unique prefix. Without one it is "
        "`last`: the newest session of this repository, else of any.",
    .options =
        (const struct option_info[]){{"print", NULL, "Print the command, quoted for a shell, and do not run it"}, {0}},
    .flags = READS_HISTORY,
    .most_operands = 1,
    .run = run,
};
