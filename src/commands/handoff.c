#include "src/command.h"
#include "src/output/output.h"

#include "store/exchange/brief.h"
#include "store/exchange/handoff.h"
#include "store/live/roll_call.h"
#include "store/ops/session_id.h"

static bool print_brief(struct query *query, const struct session *session, struct error *err)
{
    struct buf brief = {0};
    bool ok = brief_write(query, session->id, &brief, err);
    if (ok)
        print_text(buf_text(&brief));
    buf_release(&brief);
    return ok;
}

/* One that is idle or limited is the usual thing to hand off. */
static void warn_if_working(struct query *query, const struct session *session)
{
    struct roll_call roll;
    const struct attendee *attendee = roll_call_take(query, 0, &roll, NULL) ? roll_call_find(&roll, session->id) : NULL;
    if (attendee && attendee->life.state == LIFE_WORKING)
        print_warning("this session is still working, so two agents may change the same files");
    roll_call_release(&roll);
}

static bool start_client(struct invocation *invocation, const struct session *session, const struct agent *to,
                         struct error *err)
{
    if (invocation_option(invocation, "demo"))
        return error_set(err, ERROR_FAILED, "the demo's sessions are made up, so no client is started on them");
    struct handoff handoff;
    bool ok = handoff_prepare(invocation->query, session, to, invocation_option(invocation, "here"), &handoff, err);
    if (ok && handoff.note)
        print_warning("%s", handoff.note);
    if (ok)
        warn_if_working(invocation->query, session);
    ok = ok && handoff_run(&handoff, err);
    handoff_release(&handoff);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *name = invocation_option(invocation, "to");
    const struct agent *to = name ? handoff_agent(name, err) : NULL;
    if (name && !to)
        return false;
    if (!to && invocation_option(invocation, "here"))
        return error_set(err, ERROR_USAGE, "--here goes with --to");
    struct session session;
    if (!session_find(invocation->query, invocation->operands.items[0], &invocation->arena, &session, err))
        return false;
    return to ? start_client(invocation, &session, to, err) : print_brief(invocation->query, &session, err);
}

const struct command handoff_command = {
    .name = "handoff",
    .operands = "ID",
    .summary = "Write a brief of a session, or start another agent on it",
    .details =
        "The brief has the goal, your corrections, what was done, the files changed, the last test run, the open "
        "plan and the last exchange. It takes at most 8 KB, and credentials are always masked. A session that "
        "starts on it shows where it came from.",
    .options = (const struct option_info[]){{"to", "AGENT", "Start {clients} on the brief, in the session's folder"},
                                            {"here", NULL, "Start it in the current folder instead"},
                                            {0}},
    .flags = READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
