#include "ui/core/chores.h"

#include "store/ops/auto_sync.h"
#include "store/ops/news.h"
#include "store/util/map.h"
#include "store/util/timestamp.h"
#include "ui/core/app.h"

/* A session at work changes many times a minute, and each sync writes its whole file. */
enum {
    SHORTEST_REST_US = 10 * 1000 * 1000,
    REST_FOR_EACH_US_OF_WORK = 20,
    REST_AFTER_FAILURE_US = 60 * 1000 * 1000
};

struct news_job {
    struct arena arena;
    struct strings news;
};

static bool take_news(void *data, struct query *query, struct error *err)
{
    (void)err;
    struct news_job *job = data;
    news_take(query_settings(query), &job->arena, &job->news);
    return true;
}

static void tell_news(struct view *view, void *data, const struct error *err)
{
    (void)err;
    struct app *app = view->app;
    LIST_EACH (const char *, message, ((struct news_job *)data)->news) {
        struct error told;
        error_set(&told, ERROR_FAILED, "%s", *message);
        view_complain(app_view(app), &told);
        LIST_ADD(app->chores.news, arena_strdup(&app->arena, *message));
    }
}

static void release_news(void *data)
{
    struct news_job *job = data;
    LIST_RELEASE(job->news);
    arena_release(&job->arena);
}

static const struct job_ops NEWS_JOB = {LANE_CHORES, sizeof(struct news_job), take_news, tell_news, release_news};

struct send_job {
    uint64_t moment;
    int64_t started_us;
    struct buf warning;
};

static bool send_all(void *data, struct query *query, struct error *err)
{
    return auto_sync_run(query, &((struct send_job *)data)->warning, err);
}

static void note_sent(struct view *view, void *data, const struct error *err)
{
    const struct send_job *job = data;
    struct chores *chores = &view->app->chores;
    int64_t now_us = time_monotonic_us();
    int64_t rest_us = MAX((now_us - job->started_us) * REST_FOR_EACH_US_OF_WORK, SHORTEST_REST_US);
    chores->next_send_us = now_us + (err ? REST_AFTER_FAILURE_US : MIN(rest_us, 5 * REST_AFTER_FAILURE_US));
    chores->sent_at = job->moment;
    struct error warning;
    error_set(&warning, ERROR_FAILED, "%s", err ? err->message : buf_text(&job->warning));
    if (*warning.message && hash_text(warning.message) != chores->last_warning)
        view_complain(app_view(view->app), &warning);
    chores->last_warning = hash_text(warning.message);
}

static void release_send(void *data)
{
    buf_release(&((struct send_job *)data)->warning);
}

static const struct job_ops SEND_JOB = {LANE_CHORES, sizeof(struct send_job), send_all, note_sent, release_send};

static bool has_unsent(const struct app *app)
{
    return app->status.finished_once && !app->status.error.kind && app->chores.sent_at != app->status.changes + 1 &&
           auto_sync_is_on(app->settings);
}

void chores_follow(struct app *app)
{
    struct chores *chores = &app->chores;
    struct view *home = app_home(app);
    uint64_t moment = app->status.changes + 1;
    if (!app->status.finished_once || app->status.refreshing)
        return;
    if (chores->told_at != moment && !jobs_pending(app->jobs, home, &NEWS_JOB)) {
        chores->told_at = moment;
        jobs_start(app->jobs, home, &NEWS_JOB, &(struct news_job){0});
    }
    if (!has_unsent(app) || jobs_pending(app->jobs, home, &SEND_JOB))
        return;
    int64_t now_us = time_monotonic_us();
    if (now_us < chores->next_send_us)
        app_redraw_in(app, (int)((chores->next_send_us - now_us) / 1000) + 1);
    else
        jobs_start(app->jobs, home, &SEND_JOB, &(struct send_job){moment, now_us, {0}});
}

void chores_finish(struct app *app)
{
    LIST_EACH (const char *, message, app->chores.news)
        news_put_back(app->settings, *message);
    LIST_RELEASE(app->chores.news);
    if (!app->status.finished_once || !auto_sync_is_on(app->settings))
        return;
    /* Even with nothing known to be unsent: the last key may have hidden a session. */
    struct error cause;
    struct buf warning = {0};
    bool ok = index_refresh(app->settings, &(struct refresh_options){.journal_only = true}, NULL, &cause);
    struct query *query = ok ? query_open(app->settings, &cause) : NULL;
    if (!query || !auto_sync_run(query, &warning, &cause))
        news_put_back(app->settings, cause.message);
    else if (warning.length)
        news_put_back(app->settings, warning.data);
    query_close(query);
    buf_release(&warning);
}
