#include "ui/views/session/go_there.h"

#include "store/live/wording.h"

struct switch_job {
    struct arena arena;
    struct tmux_pane pane;
    bool guessed;
};

static bool switch_pane(void *data, struct query *query, struct error *err)
{
    (void)query;
    return tmux_switch_to(((struct switch_job *)data)->pane, err);
}

static void report_switch(struct view *view, void *data, const struct error *err)
{
    const struct switch_job *job = data;
    if (err)
        view_complain(view, err);
    else
        view_say(view, "Switched to tmux pane %s%s", job->pane.id, job->guessed ? ", the likeliest of several" : "");
}

static void release_switch(void *data)
{
    arena_release(&((struct switch_job *)data)->arena);
}

bool go_to_running(struct view *view, const char *session_id, void (*start_second)(struct view *view))
{
    static const struct job_ops SWITCH = {LANE_READER, sizeof(struct switch_job), switch_pane, report_switch,
                                          release_switch};
    const struct attendee *attendee = roll_call_find(view_roll_call(view), session_id);
    if (!attendee || attendee->life.detached || view_is_demo(view))
        return false;
    if (tmux_is_ours(attendee->pane)) {
        struct switch_job job = {.guessed = attendee->life.pid_guessed};
        job.pane.id = arena_strdup(&job.arena, attendee->pane.id);
        view_start_job(view, &SWITCH, &job);
        return true;
    }
    struct buf question = {0};
    attendee_add_warning(&question, attendee);
    buf_puts(&question, " " SECOND_CLIENT_QUESTION);
    view_confirm(view, question.data, start_second);
    buf_release(&question);
    return true;
}
