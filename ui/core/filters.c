/* The keys that narrow every view to one agent or to the repository that daybook was started in. */
#include "store/query/health.h"
#include "store/query/repositories.h"
#include "store/util/text.h"
#include "ui/core/app.h"

static bool read_agents(void *data, struct query *query, struct error *err)
{
    return query_health(query, data, err);
}

/* The one after `current` that has sessions, or NULL after the last. */
static const char *next_source(const struct health *health, const char *current)
{
    bool passed = !current;
    struct agent agent;
    for (size_t i = 0; agent_at(i, &agent); i++) {
        LIST_EACH (const struct health_count, count, health->counts)
            if (passed && count->sessions && text_equal(count->source, agent.source))
                return agent.source;
        passed |= text_equal(agent.source, current);
    }
    return NULL;
}

static void choose_agent(struct view *view, void *data, const struct error *err)
{
    struct app *app = view->app;
    for (; app->agent_steps; app->agent_steps--)
        app->filter.agent = next_source(data, app->filter.agent);
    if (err)
        view_complain(view, err);
    else
        view_say(view, "Showing %s", app->filter.agent ? agent_of(app->filter.agent).name : "every agent");
    app_reload(app, true);
}

static void release_agents(void *data)
{
    health_release(data);
}

void app_next_agent(struct app *app)
{
    static const struct job_ops AGENTS = {LANE_REPORT, sizeof(struct health), read_agents, choose_agent,
                                          release_agents};
    app->agent_steps++;
    view_start_job(app_home(app), &AGENTS, &(struct health){0});
}

struct here_job {
    const char *folder;
    struct arena arena;
    struct git_folder found;
};

static bool find_repository(void *data, struct query *query, struct error *err)
{
    struct here_job *job = data;
    if (query_describe_folder(query, job->folder, &job->arena, &job->found) && job->found.repository)
        return true;
    if (job->found.refusal)
        return error_set(err, ERROR_FAILED, "%s", job->found.refusal);
    return error_set(err, ERROR_MISSING, "daybook was started in %s, which is not in a git repository", job->folder);
}

static void choose_repository(struct view *view, void *data, const struct error *err)
{
    struct app *app = view->app;
    if (err) {
        view_complain(view, err);
        return;
    }
    app->filter.repository = arena_strdup(&app->arena, ((struct here_job *)data)->found.repository);
    app->filter.exact_repository = true;
    view_say(view, "Showing %s", app->filter.repository);
    app_reload(app, true);
}

static void release_here(void *data)
{
    arena_release(&((struct here_job *)data)->arena);
}

void app_toggle_here(struct app *app)
{
    static const struct job_ops HERE = {LANE_REPORT, sizeof(struct here_job), find_repository, choose_repository,
                                        release_here};
    if (app->filter.repository == app->first_filter.repository) {
        view_start_job(app_home(app), &HERE, &(struct here_job){.folder = app->folder});
        return;
    }
    app->filter.repository = app->first_filter.repository;
    app->filter.exact_repository = app->first_filter.exact_repository;
    app_reload(app, true);
}
