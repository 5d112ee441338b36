#include "store/report/advice/advice.h"

#include "store/report/advice/selection.h"
#include "store/util/number.h"

static const struct {
    int days;
    void (*select)(struct survey *survey, struct advice_report *report);
} TOPICS[ADVICE_TOPIC_COUNT] = {
    [ADVICE_TIPS] = {7, select_tips},
    [ADVICE_COST] = {30, select_cost_tips},
    [ADVICE_IMPROVE] = {ADVICE_ALL_TIME, select_proposals},
};

int advice_usual_days(enum advice_topic topic)
{
    return TOPICS[topic].days;
}

/* Fills in the window's start, and gives the window in words. */
static const char *settle_window(const struct advice_request *request, struct filter *window, struct arena *arena)
{
    int days = request->days ? request->days : advice_usual_days(request->topic);
    bool is_recent = !window->since_ms && !window->until_ms;
    if (!window->since_ms && days != ADVICE_ALL_TIME)
        window->since_ms = (window->until_ms ? window->until_ms : request->now_ms) - days * DAY_MS;
    if (is_recent && days == ADVICE_ALL_TIME)
        return "in all of history";
    if (is_recent)
        return days == 1 ? "in the last 24 hours" : arena_printf(arena, "in the last %d days", days);
    struct short_text first = time_local(window->since_ms, "%Y-%m-%d"),
                      last = time_local(window->until_ms - 1, "%Y-%m-%d");
    if (!window->until_ms)
        return arena_printf(arena, "since %s", first.text);
    return window->since_ms ? arena_printf(arena, "from %s to %s", first.text, last.text)
                            : arena_printf(arena, "up to %s", last.text);
}

static bool choose_sessions(struct query *query, const struct advice_request *request, const struct filter *window,
                            struct session_list *sessions, struct advice_report *report, struct error *err)
{
    /* The report names the agents or repositories that it leaves out, so those are read too. */
    struct filter wide = *window;
    if (request->topic == ADVICE_COST)
        wide.agent = NULL;
    if (request->topic == ADVICE_IMPROVE)
        wide.repository = NULL;
    if (!query_sessions(query, &wide, sessions, err))
        return false;
    if (request->topic == ADVICE_COST)
        scope_cost_tips(window, sessions, report);
    return request->topic != ADVICE_IMPROVE || scope_improve(query, request, sessions, report, err);
}

bool advice_build(struct query *query, const struct advice_request *request, struct advice_report *out,
                  struct error *err)
{
    *out = (struct advice_report){
        .topic = request->topic, .first_turn = request->turns_from_zero ? 0 : 1, .title = "Tips"};
    struct survey survey = {.output = &out->arena,
                            .topic = request->topic,
                            .window = request->filter,
                            .now_ms = request->now_ms,
                            .first_turn = out->first_turn};
    /* A subagent's prompts are its parent's words, not the user's. */
    survey.window.all = false;
    const char *window = settle_window(request, &survey.window, &out->arena);
    struct session_list sessions = {0};
    query_hold(query);
    bool ok = choose_sessions(query, request, &survey.window, &sessions, out, err) &&
              survey_run(&survey, query, &sessions, err);
    query_let_go(query);
    out->scope = arena_printf(&out->arena, "%s %s", number_of((int64_t)sessions.count, "session").text, window);
    if (request->topic == ADVICE_IMPROVE && !out->subject && out->shortfall)
        out->scope = "No repository was chosen";
    if (ok && sessions.count)
        TOPICS[request->topic].select(&survey, out);
    else if (!out->shortfall)
        out->shortfall = "There are no sessions to learn from.";
    survey_release(&survey);
    session_list_release(&sessions);
    return ok;
}

void advice_report_release(struct advice_report *report)
{
    LIST_EACH (struct advice, advice, report->items)
        LIST_RELEASE(advice->evidence);
    LIST_RELEASE(report->items);
    LIST_RELEASE(report->notes);

    LIST_RELEASE(report->files);
    LIST_RELEASE(report->commands);
    LIST_RELEASE(report->written);
    arena_release(&report->arena);
    *report = (struct advice_report){0};
}
