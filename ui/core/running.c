/* Takes the lookout's news: the roll call for the views, the bell, and the window's title. */
#include "store/live/wording.h"
#include "ui/core/app.h"
#include "ui/terminal/terminal.h"

const struct roll_call *view_roll_call(const struct view *view)
{
    static const struct roll_call NOBODY;
    return view->app->roll ? view->app->roll : &NOBODY;
}

/* It holds only counts, since some terminals can be made to type their title back. */
static void show_in_title(struct app *app)
{
    struct buf title = {0};
    if (app->roll)
        head_count_add(&title, (struct head_count){.waiting = roll_call_count(app->roll).waiting});
    if (app->unseen_finishes)
        buf_printf(&title, "%s%d finished", title.length ? ", " : "", app->unseen_finishes);
    if (title.length)
        buf_puts(&title, " - daybook");
    terminal_set_title(title.data);
    buf_release(&title);
}

void app_follow_agents(struct app *app)
{
    struct lookout_news news = lookout_news(app->lookout);
    if (news.roll) {
        if (app->live && app->roll && roll_call_wakes_old_session(app->roll, news.roll))
            app_refresh(app, false);
        lookout_let_go(app->roll);
        app->roll = news.roll;
        app->unseen_finishes += news.finished;
        app_reload(app, false);
        view_invalidate(app_view(app));
    }
    if (news.error.kind)
        view_complain(app_view(app), &news.error);
    if ((news.waiting || news.finished) && config_flag(app->settings, "notify", "bell", true))
        terminal_ring();
    if (config_flag(app->settings, "notify", "title", true))
        show_in_title(app);
}
