#include "store/report/limits/limits.h"

#include "store/query/newest_logs.h"
#include "store/report/limits/kept_limits.h"
#include "store/source/kit/discovery.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <math.h>
#include <string.h>

enum {
    LOGS_PER_HOME = 16
};

/* No plan's window is longer. */
#define OLDEST_LOG_MS (31 * DAY_MS)

const char *const GAUGE_KIND_NAMES[] = {"share", "refusal", "spend", "credits", NULL};

struct plan_survey {
    struct query *query;
    int64_t now_ms;
    const struct source *source;
    struct gauges *out;
};

/* Those that are there, each once, and else the usual one. */
static void list_homes(const struct plan_survey *survey, struct strings *homes)
{
    struct discovery discovery = {.settings = query_settings(survey->query), .source = survey->source};
    struct strings places = {0}, seen = {0};
    discovery_places(&discovery, &places);
    LIST_EACH (const char *const, place, places) {
        const char *real = arena_adopt(&discovery.arena, realpath(*place, NULL));
        if (real && !strings_contain(&seen, real)) {
            LIST_ADD(seen, real);
            LIST_ADD(*homes, arena_strdup(&survey->out->arena, *place));
        }
    }
    if (!homes->count && places.count)
        LIST_ADD(*homes, arena_strdup(&survey->out->arena, places.items[0]));
    LIST_RELEASE(places);
    LIST_RELEASE(seen);
    discovery_release(&discovery);
}

static int by_scope_and_window(const void *left, const void *right)
{
    const struct plan_limit *a = left, *b = right;
    int order = strcmp(text_or(a->scope, ""), text_or(b->scope, ""));
    return order ? order : COMPARE(a->window_minutes, b->window_minutes);
}

/* Of a share and a refusal for one window, the later tells how it is. */
static bool is_outdated(const struct plan_limits *limits, const struct plan_limit *limit, int64_t now_ms)
{
    struct plan_limit counterpart = *limit;
    counterpart.is_refusal = !limit->is_refusal;
    const struct plan_limit *other = plan_limits_find(limits, &counterpart);
    if (!other || !plan_limit_holds(limits, other, now_ms))
        return false;
    const struct plan_limit *share = limit->is_refusal ? other : limit, *refusal = limit->is_refusal ? limit : other;
    return limit != (share->used_percent >= 100 && share->read_ms >= refusal->read_ms ? share : refusal);
}

static bool add_home(const struct plan_survey *survey, const char *home, bool is_only_one, struct error *err)
{
    const struct plan_signs *plan = survey->source->plan;
    const char *source = source_name(survey->source), *named_home = is_only_one ? NULL : home;
    struct plan_limits limits = {0};
    struct strings logs = {0};
    struct log_choice choice = {source, plan->log_role, named_home, survey->now_ms - OLDEST_LOG_MS, LOGS_PER_HOME};
    bool ok =
        !plan->read_log || !file_is_folder(home) || query_newest_logs(survey->query, choice, &limits.arena, &logs, err);
    for (size_t i = 0; plan->read_log && i < logs.count; i++)
        plan->read_log(logs.items[i], &limits);
    if (plan->read_status_line)
        kept_limits_read(query_settings(survey->query), source, home, &limits);

    LIST_SORT(limits, by_scope_and_window);
    LIST_EACH (const struct plan_limit, limit, limits) {
        if (!plan_limit_holds(&limits, limit, survey->now_ms) || is_outdated(&limits, limit, survey->now_ms))
            continue;
        struct gauge gauge = {limit->is_refusal ? GAUGE_REFUSAL : GAUGE_SHARE, source, named_home, .limit = *limit};
        gauge.limit.scope = arena_strdup(&survey->out->arena, limit->scope);
        if (limit->is_refusal)
            gauge.limit.used_percent = NAN;
        LIST_ADD(*survey->out, gauge);
    }
    LIST_RELEASE(logs);
    plan_limits_release(&limits);
    return ok;
}

/* With `minutes` 0, for any window. */
static bool has_share(const struct plan_survey *survey, int64_t minutes)
{
    LIST_EACH (const struct gauge, gauge, *survey->out)
        if (gauge->kind == GAUGE_SHARE && text_equal(gauge->source, source_name(survey->source)) &&
            (!minutes || gauge->limit.window_minutes == minutes))
            return true;
    return false;
}

static bool add_spend(const struct plan_survey *survey, struct error *err)
{
    const char *source = source_name(survey->source);
    int64_t minutes = survey->source->plan->spend_minutes;
    if (!minutes || has_share(survey, minutes))
        return true;
    struct cost_request request = {
        .filter = {.agent = source, .since_ms = survey->now_ms - minutes * MINUTE_MS, .until_ms = survey->now_ms + 1}};
    struct cost_report report;
    bool ok = cost_build(survey->query, &request, &report, err);
    if (ok && report.total.sessions) {
        struct plan_limit limit = {.window_minutes = minutes, .used_percent = NAN, .read_ms = survey->now_ms};
        LIST_ADD(*survey->out, (struct gauge){GAUGE_SPEND, source, .limit = limit, .spend = report.total.sum});
        if (survey->source->plan->read_status_line && !has_share(survey, 0))
            survey->out->wants_status_line = source;
    }
    cost_report_release(&report);
    return ok;
}

/* Credits are counted over all agents, as the budget is: the editor spends the same ones. */
static bool add_credits(const struct plan_survey *survey, bool is_installed, struct error *err)
{
    struct gauge gauge = {
        GAUGE_CREDITS, source_name(survey->source),
        .limit = {.used_percent = NAN, .resets_ms = time_local_month(survey->now_ms, 1), .read_ms = survey->now_ms}};
    gauge.credits.unit = BUDGET_CREDITS;
    bool ok = true;
    if (config_find(query_settings(survey->query), "budget", "credits")) {
        struct budgets budgets;
        ok = budgets_read(survey->query, survey->now_ms, &budgets, err);
        gauge.credits = budgets.of[BUDGET_CREDITS];
    } else if (is_installed) {
        struct cost_request request = {
            .filter = {.since_ms = time_local_month(survey->now_ms, 0), .until_ms = gauge.limit.resets_ms}};
        struct cost_report month;
        ok = cost_build(survey->query, &request, &month, err);
        gauge.credits.used = fmax(cost_row_value(&month.total, COLUMN_CREDITS), 0);
        cost_report_release(&month);
    }
    if (gauge.credits.limit > 0)
        gauge.limit.used_percent = 100 * gauge.credits.used / gauge.credits.limit;
    if (ok && (gauge.credits.limit > 0 || gauge.credits.used > 0))
        LIST_ADD(*survey->out, gauge);
    return ok;
}

static bool add_agent(const struct plan_survey *survey, struct error *err)
{
    struct strings homes = {0};
    list_homes(survey, &homes);
    bool ok = true, is_installed = homes.count && file_is_folder(homes.items[0]);
    LIST_EACH (const char *const, home, homes)
        ok = ok && add_home(survey, *home, homes.count == 1, err);
    LIST_RELEASE(homes);
    return ok && add_spend(survey, err) &&
           (!survey->source->plan->counts_credits || add_credits(survey, is_installed, err));
}

bool limits_build(struct query *query, int64_t now_ms, struct gauges *out, struct error *err)
{
    *out = (struct gauges){0};
    bool ok = true;
    for (const struct source *const *source = SOURCES; ok && *source; source++)
        if ((*source)->plan)
            ok = add_agent(&(struct plan_survey){query, now_ms, *source, out}, err);
    return ok;
}

void limits_release(struct gauges *gauges)
{
    LIST_RELEASE(*gauges);
    arena_release(&gauges->arena);
}
