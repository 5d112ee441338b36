#include "store/source/kit/plan_limits.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

enum {
    LONGEST_SCOPE = 40,
    MOST_LIMITS = 32,
    MOST_PERCENT = 10000, /* a plan can be overdrawn */
    LONGEST_WINDOW_MINUTES = 366 * 24 * 60
};

struct plan_limit *plan_limits_find(const struct plan_limits *limits, const struct plan_limit *like)
{
    LIST_EACH (struct plan_limit, limit, *limits)
        if (limit->window_minutes == like->window_minutes && limit->is_refusal == like->is_refusal &&
            text_equal(limit->scope, like->scope))
            return limit;
    return NULL;
}

void plan_limits_add(struct plan_limits *limits, struct plan_limit limit)
{
    bool has_share = limit.used_percent >= 0 && limit.used_percent <= (double)MOST_PERCENT;
    if (!limit.read_ms || (!limit.is_refusal && !has_share))
        return;
    if (limit.window_minutes < 0 || limit.window_minutes > LONGEST_WINDOW_MINUTES)
        limit.window_minutes = 0;
    if (limit.scope)
        limit.scope = arena_adopt(&limits->arena, text_line(limit.scope, LONGEST_SCOPE));
    struct plan_limit *known = plan_limits_find(limits, &limit);
    if (known && known->read_ms < limit.read_ms)
        *known = limit;
    else if (!known && limits->count < MOST_LIMITS)
        LIST_ADD(*limits, limit);
}

/* Where no reset is told, the window cannot outlast its own length. */
bool plan_limit_holds(const struct plan_limits *limits, const struct plan_limit *limit, int64_t now_ms)
{
    if (limit->is_refusal && !limit->scope && limits->served_ms > limit->read_ms)
        return false;
    int64_t minutes = limit->window_minutes ? limit->window_minutes : FIVE_HOURS_MINUTES;
    return now_ms < (limit->resets_ms ? limit->resets_ms : limit->read_ms + minutes * MINUTE_MS);
}

void plan_limits_release(struct plan_limits *limits)
{
    LIST_RELEASE(*limits);
    arena_release(&limits->arena);
}
