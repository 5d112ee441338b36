/* The agents that run now, those that need the user first. */
#include "store/util/text.h"
#include "ui/views/now/now_limits.h"
#include "ui/views/now/now_rows.h"
#include "ui/views/session/go_there.h"
#include "ui/views/session/hand_off.h"

/* A status line writes no log, and a reset passes by itself. */
#define GAUGES_KEPT_MS MINUTE_MS

struct now_state {
    struct now_facts facts;
    struct gauges gauges;
    int64_t gauges_asked_ms;
    struct arena rows_arena;
    int64_t laid_out_ms;
    char *selected;    /* the id under the cursor, which follows its session when the order changes */
    bool has_left_top; /* the cursor is below the first row that takes it */
    char *asked;       /* the id that the question in the footer is about */
};

struct now_job {
    struct arena arena;
    struct strings ids;
    struct now_facts facts;
};

static bool read_facts(void *data, struct query *query, struct error *err)
{
    struct now_job *job = data;
    return now_build(query, &job->ids, &job->facts, err);
}

static void take_facts(struct view *view, void *data, const struct error *err)
{
    struct now_facts *shown = &((struct now_state *)view->state)->facts, *fresh = &((struct now_job *)data)->facts;
    struct now_facts before = *shown;
    *shown = *fresh;
    *fresh = before;
    if (err)
        view_complain(view, err);
    view_invalidate(view);
}

static void release_job(void *data)
{
    struct now_job *job = data;
    now_release(&job->facts);
    arena_release(&job->arena);
}

static const struct job_ops READ = {LANE_READER, sizeof(struct now_job), read_facts, take_facts, release_job};

static bool read_gauges(void *data, struct query *query, struct error *err)
{
    return limits_build(query, time_now(), data, err);
}

static void take_gauges(struct view *view, void *data, const struct error *err)
{
    struct gauges *shown = &((struct now_state *)view->state)->gauges, before = *shown;
    *shown = *(struct gauges *)data;
    *(struct gauges *)data = before;
    if (err)
        view_complain(view, err);
    view_invalidate(view);
}

static void release_gauges(void *data)
{
    limits_release(data);
}

static void load_gauges(struct view *view)
{
    static const struct job_ops READ_GAUGES = {LANE_READER, sizeof(struct gauges), read_gauges, take_gauges,
                                               release_gauges};
    ((struct now_state *)view->state)->gauges_asked_ms = time_now();
    view_start_job(view, &READ_GAUGES, &(struct gauges){0});
}

/* A bar across four rows would hide their colours. */
static void enter(struct view *view)
{
    view->pane.prose = true;
}

static void load(struct view *view)
{
    struct now_job job = {0};
    job.ids = roll_call_ids(view_roll_call(view), &job.arena).ids;
    view_start_job(view, &READ, &job);
    load_gauges(view);
    view_invalidate(view);
}

static void add_nobody(struct rows *rows, int width)
{
    rows->rest = REST_NEVER;
    rows_add_text(rows, ROLE_TITLE, "No agent is running.", 0, width);
    rows_add_text(rows, ROLE_MUTED, "A session shows here as soon as its client starts. There is nothing to install.",
                  0, width);
}

static void layout(struct view *view, struct rows *rows, int width)
{
    struct now_state *state = view->state;
    arena_clear(&state->rows_arena);
    state->laid_out_ms = time_now();
    struct now_page page = {view_roll_call(view), &state->facts, state->laid_out_ms, width, &state->rows_arena};
    if (!page.roll->running.count)
        add_nobody(rows, width);
    now_add_running(rows, &page);
    now_add_active(rows, &page);
    now_add_cut_off(rows, &page, view_key(view, ACTION_RESUME).text);
    now_add_limits(rows, &state->gauges, view_settings(view)->home, state->laid_out_ms, width);

    /* A cursor at the top stays there, on whoever needs the user most. */
    if (!state->has_left_top)
        view->pane.cursor = 0;
    for (size_t i = 0; i < rows->count && state->has_left_top && state->selected; i++)
        if (rows->items[i].rest == REST_HERE && text_equal(rows->items[i].target.text, state->selected))
            view->pane.cursor = i;
}

/* The first minute of a state counts in seconds. */
static int64_t tick_ms(const struct roll_call *roll, int64_t now_ms)
{
    LIST_EACH (const struct attendee, attendee, roll->running)
        if (now_ms - attendee->life.since_ms <= MINUTE_MS + SECOND_MS)
            return SECOND_MS;
    return 20 * SECOND_MS;
}

static bool is_below_first_rest(const struct pane *pane)
{
    for (size_t i = 0; i < MIN(pane->cursor, pane->rows.count); i++)
        if (pane->rows.items[i].rest == REST_HERE)
            return true;
    return false;
}

static void update(struct view *view)
{
    struct now_state *state = view->state;
    xreplace(&state->selected, pane_target(&view->pane).text);
    state->has_left_top = is_below_first_rest(&view->pane);
    if (state->gauges_asked_ms && time_now() - state->gauges_asked_ms >= GAUGES_KEPT_MS)
        load_gauges(view);
    if (state->laid_out_ms && time_now() / SECOND_MS != state->laid_out_ms / SECOND_MS) {
        rows_release(&view->pane.rows);
        layout(view, &view->pane.rows, pane_width(&view->pane));
    }
}

static void draw(struct view *view, struct rect area)
{
    const struct roll_call *roll = view_roll_call(view);
    view_draw_pane(view, &view->pane, view_draw_frame(view, area));
    if (roll->running.count || roll->cut_off.count || ((struct now_state *)view->state)->facts.recent.count)
        view_redraw_in(view, (int)tick_ms(roll, time_now()));
    else if (((struct now_state *)view->state)->gauges.count)
        view_redraw_in(view, (int)GAUGES_KEPT_MS);
}

static void start_second(struct view *view)
{
    session_resume(view, ((struct now_state *)view->state)->asked);
}

static void hand_off_asked(struct view *view, const char *agent)
{
    hand_off(view, ((struct now_state *)view->state)->asked, agent);
}

static bool act(struct view *view, enum action action)
{
    struct now_state *state = view->state;
    struct target target = pane_target(&view->pane);
    if (!target.text)
        return false;
    if (action == ACTION_RESUME) {
        xreplace(&state->asked, target.text);
        if (!go_to_running(view, target.text, start_second))
            session_resume(view, target.text);
    } else if (action == ACTION_HAND_OFF) {
        xreplace(&state->asked, target.text);
        hand_off_ask(view, target.text, hand_off_asked);
    } else if (action == ACTION_COPY) {
        view_copy(view, "the session's id", target.text);
    } else if (action == ACTION_OPEN && !target.session_id) {
        view_say(view, "This session has no turns to read yet");
    } else {
        return false;
    }
    return true;
}

static void close_view(struct view *view)
{
    struct now_state *state = view->state;
    now_release(&state->facts);
    limits_release(&state->gauges);
    arena_release(&state->rows_arena);
    free(state->selected);
    free(state->asked);
}

static const struct hint *current_hints(const struct view *view)
{
    static const struct hint RUNNING[] = {{ACTION_RESUME, "go there"},
                                          {ACTION_OPEN, "read"},
                                          {ACTION_DIFF, "diff"},
                                          {ACTION_HAND_OFF, "hand off"},
                                          {ACTION_COPY, "copy id"},
                                          {ACTION_BROWSE, "browse"},
                                          {0}};
    static const struct hint STOPPED[] = {{ACTION_RESUME, "resume"},
                                          {ACTION_OPEN, "read"},
                                          {ACTION_DIFF, "diff"},
                                          {ACTION_HAND_OFF, "hand off"},
                                          {ACTION_COPY, "copy id"},
                                          {ACTION_BROWSE, "browse"},
                                          {0}};
    static const struct hint NO_SESSION[] = {{ACTION_BROWSE, "browse"}, {0}};
    const char *id = pane_target(&view->pane).text;
    if (!id)
        return NO_SESSION;
    const struct attendee *attendee = roll_call_find(view_roll_call(view), id);
    return attendee && !attendee->life.detached ? RUNNING : STOPPED;
}

const struct view_ops now_view = {.name = "Now",
                                  .scopes = SCOPE_NOW,
                                  .state_size = sizeof(struct now_state),
                                  .current_hints = current_hints,
                                  .enter = enter,
                                  .load = load,
                                  .layout = layout,
                                  .draw = draw,
                                  .act = act,
                                  .update = update,
                                  .close = close_view};
