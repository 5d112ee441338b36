#include "ui/core/app.h"

#include "ui/terminal/terminal.h"

const struct view_ops *const MAIN_VIEWS[MAIN_VIEW_COUNT] = {&browse_view, &standup_view, &cost_view, &tips_view,
                                                            &sql_view};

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
    return app->pushed.count ? *LIST_LAST(app->pushed) : app->main_views[app->main_view];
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

void app_switch(struct app *app, int main_view)
{
    while (app->pushed.count)
        app_pop(app);
    app->main_view = main_view;
    app->zones.count = 0;
    if (!app->main_views[main_view])
        app->main_views[main_view] = view_new(app, MAIN_VIEWS[main_view]);
    if (MAIN_VIEWS[main_view]->enter)
        MAIN_VIEWS[main_view]->enter(app->main_views[main_view]);
}

void app_close_views(struct app *app)
{
    while (app->pushed.count)
        app_pop(app);
    LIST_RELEASE(app->pushed);
    for (int i = 0; i < MAIN_VIEW_COUNT; i++)
        if (app->main_views[i])
            view_free(app->main_views[i]);
}

void app_reload(struct app *app, bool at_once)
{
    for (int i = 0; i < MAIN_VIEW_COUNT; i++)
        if (app->main_views[i])
            app->main_views[i]->stale = true;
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
    app->question = (struct question){0};
}
