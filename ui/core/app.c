#include "ui/core/app.h"

#include "ui/terminal/terminal.h"

static struct view *view_new(struct app *app, const struct view_ops *ops)
{
    struct view *view = xcalloc(1, sizeof *view);
    *view = (struct view){.ops = ops, .app = app, .state = xcalloc(1, MAX(ops->state_size, 1)), .stale = true};
    view->focus = &view->pane;
    return view;
}

static void view_free(struct view *view)
{
    struct app *app = view->app;
    jobs_cancel(app->jobs, view, NULL);
    if (app->question.view == view)
        app_drop_question(app);
    app->zones.count = 0;
    if (view->ops->close)
        view->ops->close(view);
    pane_release(&view->pane);
    pattern_release(&view->found);
    line_release(&view->title);
    line_release(&view->note);
    free(view->state);
    free(view);
}

struct view *app_view(const struct app *app)
{
    return app->pushed.count ? *LIST_LAST(app->pushed) : app->shown_main->view;
}

struct view *view_push(struct view *view, const struct view_ops *ops)
{
    struct app *app = view->app;
    LIST_ADD(app->pushed, view_new(app, ops));
    app->zones.count = 0;
    return app_view(app);
}

void app_pop(struct app *app)
{
    view_free(app->pushed.items[--app->pushed.count]);
}

static void switch_to(struct app *app, struct main_view *chosen)
{
    while (app->pushed.count)
        app_pop(app);
    app->shown_main = chosen;
    app->zones.count = 0;
    if (!chosen->view)
        chosen->view = view_new(app, chosen->row->ops);
    if (chosen->view->ops->enter)
        chosen->view->ops->enter(chosen->view);
}

struct view *app_home(const struct app *app)
{
    return app->main_views.items[0].view;
}

void app_go_home(struct app *app)
{
    switch_to(app, &app->main_views.items[0]);
}

void app_open_views(struct app *app, const struct view_row *table)
{
    app->view_table = table;
    for (const struct view_row *row = table; row->action; row++)
        if (row->place == VIEW_IN_HEADER)
            LIST_ADD(app->main_views, (struct main_view){.row = row});
    app_go_home(app);
}

static const struct view_row *row_of(const struct app *app, enum action action)
{
    for (const struct view_row *row = app->view_table; row->action; row++)
        if (row->action == action)
            return row;
    return NULL;
}

void view_open_on_session(struct view *view, enum action action, const char *session_id, int turn)
{
    const struct view_row *row = row_of(view->app, action);
    if (row && session_id)
        row->ops->open(view_push(view, row->ops), session_id, turn);
}

void view_open_session(struct view *view, const char *session_id, int turn)
{
    view_open_on_session(view, ACTION_OPEN, session_id, turn);
}

void view_search_sessions(struct view *view, const char *text)
{
    struct app *app = view->app;
    app_home(app)->ops->search(app_home(app), text);
    app_go_home(app);
}

bool app_open_view(struct app *app, enum action action)
{
    const struct view_row *row = row_of(app, action);
    if (!row)
        return false;
    struct view *shown = app_view(app);
    if (row->place == VIEW_IN_HEADER) {
        LIST_EACH (struct main_view, candidate, app->main_views)
            if (candidate->row == row)
                switch_to(app, candidate);
    } else if (shown->ops == row->ops && action != ACTION_OPEN) {
        app_pop(app);
    } else if (row->place == VIEW_ON_TOP) {
        view_push(shown, row->ops);
    } else {
        struct target target = pane_target(shown->focus);
        view_open_on_session(shown, action, target.session_id, target.turn);
    }
    return true;
}

void app_close_views(struct app *app)
{
    while (app->pushed.count)
        app_pop(app);
    LIST_RELEASE(app->pushed);
    LIST_EACH (struct main_view, each, app->main_views)
        if (each->view)
            view_free(each->view);
    LIST_RELEASE(app->main_views);
}

void app_reload(struct app *app, bool at_once)
{
    LIST_EACH (struct main_view, each, app->main_views)
        if (each->view)
            each->view->stale = true;
    LIST_EACH (struct view *, view, app->pushed)
        (*view)->stale = true;
    struct view *shown = app_view(app);
    if (at_once && shown->ops->load) {
        shown->stale = false;
        shown->ops->load(shown);
    }
}

static void wake(void *context)
{
    (void)context;
    terminal_wake();
}

void app_refresh(struct app *app, bool force)
{
    bool running = app->live != NULL;
    if (!running)
        app->live = live_start(app->settings, wake, NULL);
    if (running || force)
        live_request(app->live, force);
}

void app_redraw_in(struct app *app, int ms)
{
    app->redraw_in_ms = app->redraw_in_ms < 0 ? ms : MIN(app->redraw_in_ms, ms);
}

void app_drop_question(struct app *app)
{
    free(app->question.label);
    editor_release(&app->question.editor);
    app->question = (struct footer_question){0};
}
