/* The time that a report's view covers, and the steps in which its keys widen and narrow it. */
#pragma once

#include "store/util/timestamp.h"
#include "ui/core/view.h"

/* Zeroed, it is what --since says, else the report's own default. */
struct period {
    int days;        /* 0 for that, else one of the steps */
    bool whole_days; /* a step starts at midnight, with today as its last day */
};

/* The view's filter over the period. `default_since_ms` is the report's own start. */
struct filter period_filter(const struct period *period, const struct view *view, int64_t default_since_ms);
bool period_can_widen(const struct period *period, const struct view *view, int64_t default_since_ms);
/* Follows ACTION_WIDEN or ACTION_NARROW, and loads the view again. False for any other action. */
bool period_act(struct period *period, struct view *view, int64_t default_since_ms, enum action action);
/* "last 24 hours", "last 7 days", "since Fri 18 Dec", "all time" */
struct short_text period_name(const struct period *period, const struct view *view, int64_t default_since_ms);
/* The start of the last so many days. */
int64_t period_start(const struct period *period, const struct view *view, int days);
