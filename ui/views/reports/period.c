#include "ui/views/reports/period.h"

#include <stdio.h>

enum {
    ALL_TIME = -1
};

static const int STEPS[] = {1, 3, 7, 14, 30, 90, 365, ALL_TIME, 0};

int64_t period_start(const struct period *period, const struct view *view, int days)
{
    int64_t until_ms = view_filter(view).until_ms, end_ms = until_ms ? until_ms - 1 : time_now();
    return days == ALL_TIME ? 1 : period->whole_days ? time_local_day(end_ms, 1 - days) : end_ms - days * DAY_MS;
}

static int64_t since_of(const struct period *period, const struct view *view, int64_t default_since_ms, int days)
{
    int64_t given_ms = view_filter(view).since_ms;
    return days ? period_start(period, view, days) : given_ms ? given_ms : default_since_ms;
}

struct filter period_filter(const struct period *period, const struct view *view, int64_t default_since_ms)
{
    struct filter filter = view_filter(view);
    filter.since_ms = period->days == ALL_TIME ? 0 : since_of(period, view, default_since_ms, period->days);
    return filter;
}

bool period_can_widen(const struct period *period, const struct view *view, int64_t default_since_ms)
{
    return since_of(period, view, default_since_ms, period->days) > period_start(period, view, ALL_TIME);
}

/* The clock moves between two readings. */
static bool is_same_time(int64_t a_ms, int64_t b_ms)
{
    return llabs(a_ms - b_ms) < MINUTE_MS;
}

bool period_act(struct period *period, struct view *view, int64_t default_since_ms, enum action action)
{
    if (action != ACTION_WIDEN && action != ACTION_NARROW)
        return false;
    int64_t from_ms = since_of(period, view, default_since_ms, period->days), nearest_ms = INT64_MAX;
    int days = period->days;
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        int64_t since_ms = since_of(period, view, default_since_ms, STEPS[i]);
        int64_t distance_ms = action == ACTION_WIDEN ? from_ms - since_ms : since_ms - from_ms;
        if (distance_ms >= MINUTE_MS && distance_ms < nearest_ms) {
            nearest_ms = distance_ms;
            days = STEPS[i];
        }
    }
    if (days == period->days) {
        view_say(view, action == ACTION_WIDEN ? "This is all of the history" : "This is the shortest time");
        return true;
    }
    period->days = days;
    view->ops->load(view);
    return true;
}

struct short_text period_name(const struct period *period, const struct view *view, int64_t default_since_ms)
{
    int64_t since_ms = since_of(period, view, default_since_ms, period->days), until_ms = view_filter(view).until_ms;
    int days = 0;
    for (const int *step = STEPS; *step; step++)
        days = is_same_time(since_ms, period_start(period, view, *step)) ? *step : days;
    struct short_text name;
    if (until_ms)
        snprintf(name.text, sizeof name.text, "%.20s to %.20s",
                 days == ALL_TIME ? "up" : time_local(since_ms, "%d %b").text,
                 time_local(until_ms - 1, "%d %b %Y").text);
    else if (days > 1)
        snprintf(name.text, sizeof name.text, "last %d days", days);
    else if (days)
        snprintf(name.text, sizeof name.text, "%s",
                 days == ALL_TIME     ? "all time"
                 : period->whole_days ? "today"
                                      : "last 24 hours");
    else
        name = time_local(since_ms, "since %a %d %b");
    return name;
}
