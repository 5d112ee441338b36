/* The event loop. */
#include "ui/browser.h"

#include "ui/core/app.h"
#include "ui/terminal/terminal.h"
#include "ui/views/views.h"

#include <unistd.h>

enum {
    PRESSES_PER_FRAME = 256
};

bool browser_check_config(const struct settings *settings, struct error *err)
{
    struct keymap keymap;
    struct theme theme;
    return keymap_load(settings, &keymap, err) && theme_load(settings, &theme, err);
}

static void follow_index(struct app *app)
{
    /* The first list has the machine to itself. */
    if (app->wants_refresh && !view_job_pending(app_home(app), NULL)) {
        app->wants_refresh = false;
        app_refresh(app, false);
    }
    if (!app->live)
        return;
    struct live_status before = app->status;
    app->status = live_status(app->live);
    if (app->status.refreshing && !before.refreshing)
        app->refresh_began_us = time_monotonic_us();
    if (app->status.error.kind && app->status.error.kind != before.error.kind)
        view_complain(app_view(app), &app->status.error);
    if (app->reindexing && !app->status.refreshing && (before.refreshing || app->status.changes != before.changes)) {
        app->reindexing = false;
        if (!app->status.error.kind)
            view_say(app_view(app), "The index is up to date");
    }
    if (app->status.changes != before.changes || app->status.finished_once != before.finished_once) {
        app_reload(app, false);
        lookout_notice_index(app->lookout);
    }
}

/* Until the first refresh is through, it is usual to find no index, or an older release's. */
static void replace_index(struct app *app, enum index_loss loss)
{
    if (loss == INDEX_KEPT || (loss == INDEX_MISSING && !app->live))
        return;
    if (!app->wants_refresh && (app->status.finished_once || !app->live))
        view_say(app_view(app), "The index was %s, so it is being built again",
                 loss == INDEX_DAMAGED ? "damaged" : "removed");
    app->wants_refresh = false;
    app_refresh(app, false);
}

static void run_loop(struct app *app)
{
    view_catch_up(app_view(app));
    app_draw(app);
    for (int timeout_ms = 0; terminal_wait(timeout_ms);) {
        /* Keys first, so that an answer which they make stale is never drawn. */
        int count = 0;
        for (struct press press; count < PRESSES_PER_FRAME && !app->quitting && terminal_read(&press); count++)
            app_press(app, &press);
        if (count)
            app->unseen_finishes = 0;
        if (app->quitting)
            return;
        if (count)
            view_catch_up(app_view(app)); /* it learns where the keys left the cursor before an answer moves its rows */
        else
            jobs_pause(app->jobs); /* an answer is drawn before the jobs that follow from it can take the core */
        replace_index(app, jobs_deliver(app->jobs));
        follow_index(app);
        app_follow_agents(app);
        view_catch_up(app_view(app));
        /* The header's counts come from the first view. One on top has the workers to itself until it closes. */
        if (!app->pushed.count)
            view_load_if_stale(app_home(app));
        app_draw(app);
        jobs_resume(app->jobs);
        chores_follow(app);
        timeout_ms = count == PRESSES_PER_FRAME ? 0 : app->redraw_in_ms;
    }
}

bool browser_run(const struct settings *settings, const struct browser_options *options, struct error *err)
{
    struct app app = {.settings = settings,
                      .filter = options->filter,
                      .first_filter = options->filter,
                      .first_search = options->query,
                      .demo = options->demo,
                      .wants_refresh = !options->no_refresh};
    struct theme theme;
    if (!keymap_load(settings, &app.keymap, err) || !theme_load(settings, &theme, err) || !terminal_start(&theme, err))
        return false;
    app.folder = arena_adopt(&app.arena, getcwd(NULL, 0));
    app.folder = app.folder ? app.folder : settings->home;
    app.jobs = jobs_new(settings, terminal_wake);
    app.lookout = lookout_start(settings, terminal_wake);
    app_open_views(&app, VIEWS);
    run_loop(&app);
    terminal_stop();

    app_close_views(&app);
    jobs_free(app.jobs);
    live_stop(app.live);
    chores_finish(&app);
    lookout_stop(app.lookout);
    lookout_let_go(app.roll);
    line_release(&app.message);
    LIST_RELEASE(app.zones);
    arena_release(&app.arena);
    return true;
}
