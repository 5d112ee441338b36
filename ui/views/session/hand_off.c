#include "ui/views/session/hand_off.h"

#include "store/exchange/brief.h"
#include "store/exchange/handoff.h"
#include "store/live/roll_call.h"
#include "store/query/sessions.h"
#include "store/util/text.h"
#include "ui/terminal/terminal.h"

struct handoff_job {
    struct arena arena;
    const char *session_id;
    const struct agent *to; /* NULL to copy the brief */
    struct buf brief;
    struct handoff handoff;
};

static bool prepare(void *data, struct query *query, struct error *err)
{
    struct handoff_job *job = data;
    if (!job->to)
        return brief_write(query, job->session_id, &job->brief, err);
    struct session session;
    return query_find_session(query, job->session_id, &job->arena, &session, err) &&
           handoff_prepare(query, &session, job->to, false, &job->handoff, err);
}

static void start_client(struct view *view, const struct handoff_job *job)
{
    struct error err;
    terminal_leave();
    bool ok = handoff_run(&job->handoff, &err);
    terminal_return();
    if (!ok)
        view_complain(view, &err);
    else if (job->handoff.note)
        view_say(view, "Handed off to %s: %s", job->to->name, job->handoff.note);
    else
        view_say(view, "Handed off to %s", job->to->name);
    view_notice_change(view);
}

static void deliver(struct view *view, void *data, const struct error *err)
{
    const struct handoff_job *job = data;
    if (err)
        view_complain(view, err);
    else if (job->to)
        start_client(view, job);
    else
        view_copy(view, "the brief", buf_text(&job->brief));
}

static void release_job(void *data)
{
    struct handoff_job *job = data;
    handoff_release(&job->handoff);
    buf_release(&job->brief);
    arena_release(&job->arena);
}

void hand_off_ask(struct view *view, const char *session_id, void (*answered)(struct view *view, const char *agent))
{
    const struct attendee *attendee = roll_call_find(view_roll_call(view), session_id);
    if (attendee && attendee->life.state == LIFE_WORKING)
        view_prompt(view, "It is still working. Hand off to agent:", NULL, answered);
    else
        view_prompt(view, "Hand off to agent (empty copies the brief):", NULL, answered);
    struct buf names = {0};
    agents_join_startable(&names, ", ");
    view_offer_choices(view, buf_text(&names));
    buf_release(&names);
}

void hand_off(struct view *view, const char *session_id, const char *agent)
{
    static const struct job_ops HAND_OFF = {LANE_READER, sizeof(struct handoff_job), prepare, deliver, release_job};
    struct handoff_job job = {0};
    struct error err;
    char *name = text_line(agent, SIZE_MAX);
    job.to = *name ? handoff_agent(name, &err) : NULL;
    if (*name && !job.to) {
        view_complain(view, &err);
    } else if (job.to && view_is_demo(view)) {
        view_say(view, "The demo's sessions are made up, so no agent is started on them");
    } else {
        job.session_id = arena_strdup(&job.arena, session_id);
        view_start_job(view, &HAND_OFF, &job);
    }
    free(name);
}
