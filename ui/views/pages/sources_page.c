/* Where daybook looked, what it found, and what it skipped. */
#include "store/record/agents.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/pages/pages.h"

enum {
    AGENT_COLUMN = 10,
    STATE_COLUMN = 12,
    MOST_PROBLEMS = 1000
};

static struct line line_for(const char *source)
{
    struct line line = {0};
    line_pad(&line, 2);
    line_add_column(&line, role_of_agent(source), agent_of(text_or(source, "")).badge, AGENT_COLUMN);
    return line;
}

static bool is_missing(const struct health_root *root)
{
    return text_equal(root->state, "not found");
}

static bool has_any_agent(const struct health *health, const struct settings *settings)
{
    for (int i = 0; i < AGENT_COUNT; i++)
        if (health_has_agent(health, settings, AGENT_TABLE[i]->source))
            return true;
    return false;
}

/* An agent that is not installed takes no room, unless none is. */
void sources_add_roots(struct rows *rows, const struct health *health, const struct settings *settings, bool brief,
                       int width)
{
    const struct health_root *roots = health->roots.items;
    bool shows_all = !has_any_agent(health, settings);
    for (size_t i = 0; i < health->roots.count; i++) {
        const struct health_root *root = &roots[i];
        if (!shows_all && !health_has_agent(health, settings, root->source))
            continue;
        bool missing = is_missing(root);
        int more = 0;
        for (; brief && missing && i + 1 < health->roots.count && is_missing(&roots[i + 1]) &&
               text_equal(roots[i + 1].source, root->source);
             i++)
            more++;
        struct line line = line_for(root->source);
        line_add_column(&line,
                        missing                            ? ROLE_MUTED
                        : text_equal(root->state, "found") ? ROLE_GOOD
                                                           : ROLE_ERROR,
                        root->state, STATE_COLUMN);
        int hang = line.cells;
        line_add_path(&line, missing ? ROLE_MUTED : ROLE_TEXT, root->path, settings->home);
        if (more)
            line_printf(&line, ROLE_MUTED, " and %d more", more);
        rows_wrap(rows, &line, hang, width);
    }
}

static void add_problems(struct rows *rows, const struct health *health, const struct settings *settings, int width)
{
    rows_add_heading(rows, health->problems.count ? "Skipped" : "Nothing was skipped");
    for (size_t i = 0; i < MIN(health->problems.count, MOST_PROBLEMS); i++) {
        const struct health_problem *problem = &health->problems.items[i];
        struct line line = line_for(problem->source);
        line_add(&line, ROLE_WARNING, problem->cause);
        if (problem->records > 1)
            line_printf(&line, ROLE_MUTED, " (%s)", number_of(problem->records, "record").text);
        rows_wrap(rows, &line, AGENT_COLUMN + 2, width);
        line_pad(&line, AGENT_COLUMN + 2);
        line_add_path(&line, ROLE_TEXT, problem->path, settings->home);
        if (problem->line)
            line_printf(&line, ROLE_TEXT, ":%lld", (long long)problem->line);
        rows->rest = REST_ABOVE;
        rows_wrap(rows, &line, AGENT_COLUMN + 2, width);
        rows->rest = REST_HERE;
    }
    if (health->problems.count > MOST_PROBLEMS)
        line_add(rows_add(rows), ROLE_MUTED, "  `daybook doctor` lists the rest.");
}

static void layout(struct view *view, struct rows *rows, int width)
{
    const struct health *health = view->state;
    const struct error *failure = view_index_state(view).failure;
    if (failure)
        rows_add_text(rows, ROLE_ERROR, failure->message, 0, width);
    rows_add_heading(rows, "Found");
    LIST_EACH (const struct health_count, count, health->counts) {
        struct line line = line_for(count->source);
        line_add(&line, ROLE_TEXT, number_of(count->sessions, "session").text);
        line_add_fact(&line, ROLE_MUTED, count->subagents ? number_of(count->subagents, "subagent").text : NULL);
        if (count->archived)
            line_printf(&line, ROLE_MUTED, " · %s archived", number_grouped(count->archived).text);
        rows_wrap(rows, &line, AGENT_COLUMN + 2, width);
    }
    add_problems(rows, health, view_settings(view), width);
    rows_add_heading(rows, "Looked in");
    sources_add_roots(rows, health, view_settings(view), false, width);
}

static bool read_health(void *data, struct query *query, struct error *err)
{
    return query_health(query, data, err);
}

static void take_health(struct view *view, void *data, const struct error *err)
{
    struct health *shown = view->state, *fresh = data, before = *shown;
    *shown = *fresh;
    *fresh = before;
    if (err)
        view_complain(view, err);
    view_invalidate(view);
}

static void release_health(void *data)
{
    health_release(data);
}

static void load(struct view *view)
{
    static const struct job_ops READ = {LANE_REPORT, sizeof(struct health), read_health, take_health, release_health};
    view_start_job(view, &READ, &(struct health){0});
}

static void close_view(struct view *view)
{
    health_release(view->state);
}

const struct view_ops sources_view = {.name = "Sources",
                                      .scopes = SCOPE_PAGE,
                                      .state_size = sizeof(struct health),
                                      .hints = PAGE_HINTS,
                                      .load = load,
                                      .layout = layout,
                                      .close = close_view};
