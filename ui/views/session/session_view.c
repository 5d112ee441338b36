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

void view_open_session(struct view *view, const char *session_id, int turn)
{
    static const struct view_ops SESSION_VIEW = {.name = "Session",
                                                 .scopes = SCOPE_SESSION,
                                                 .state_size = sizeof(struct session_panes),
                                                 .current_hints = current_hints,
                                                 .load = load,
                                                 .draw = draw,
                                                 .act = act,
                                                 .close = close_view};
    struct view *opened = view_push(view, &SESSION_VIEW);
    struct session_panes *panes = opened->state;
    session_panes_init(opened);
    opened->focus = &panes->reader.pane;
    opened->stale = false;
    session_panes_show(panes, session_id, NULL, session_id, turn, NULL);
}
