/* One session on its own, opened from a report or a list. */
#include "ui/views/session/session_panes.h"

static void load(struct view *view)
{
    session_panes_reload(view->state);
}

static void draw(struct view *view, struct rect area)
{
    session_panes_draw(view->state, area, session_panes_cramped(view->state, area));
}

static bool act(struct view *view, enum action action)
{
    return session_panes_act(view->state, NULL, action);
}

static const struct hint *current_hints(const struct view *view)
{
    return session_panes_hints(view->state);
}

static void close_view(struct view *view)
{
    session_panes_release(view->state);
}

static void open_view(struct view *view, const char *session_id, int turn)
{
    struct session_panes *panes = view->state;
    session_panes_init(view);
    view->focus = &panes->reader.pane;
    view->stale = false;
    session_panes_show(panes, session_id, NULL, session_id, turn, NULL);
}

const struct view_ops session_view = {
    .name = "Session",
    .scopes = SCOPE_SESSION,
    .state_size = sizeof(struct session_panes),
    .current_hints = current_hints,
    .open = open_view,
    .load = load,
    .draw = draw,
    .act = act,
    .close = close_view,
};
