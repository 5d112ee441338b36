#include "store/report/limits/limits.h"

#include "store/util/number.h"
#include "store/util/text.h"

#include <math.h>

enum {
    NEARLY_USED_PERCENT = 80,
    HOUR_MINUTES = 60,
    DAY_MINUTES = 24 * HOUR_MINUTES
};

/* Early versions of Codex give five hours as 299 minutes. */
struct short_text limit_window_name(const struct plan_limit *limit)
{
    int64_t minutes = limit->window_minutes;
    if (!minutes)
        return (struct short_text){""};
    if ((minutes + 1) % HOUR_MINUTES == 0)
        minutes++;
    if (minutes == WEEK_MINUTES)
        return (struct short_text){"week"};
    if (minutes % DAY_MINUTES == 0)
        return number_of(minutes / DAY_MINUTES, "day");
    return minutes % HOUR_MINUTES ? number_of(minutes, "minute") : number_of(minutes / HOUR_MINUTES, "hour");
}

struct short_text limit_reset_time(const struct plan_limit *limit, int64_t now_ms)
{
    if (limit->resets_ms < time_local_day(now_ms, 1))
        return time_local(limit->resets_ms, "%H:%M");
    return time_local(limit->resets_ms, limit->resets_ms < time_local_day(now_ms, 7) ? "%a %H:%M" : "%b %d %H:%M");
}

int limit_percent(const struct plan_limit *limit)
{
    return (int)fmin(limit->used_percent + 1e-9, 1e9);
}

static const char *use_words(const struct gauge *gauge, struct arena *arena)
{
    switch (gauge->kind) {
    case GAUGE_SHARE:
        return arena_printf(arena, "%d%% used", limit_percent(&gauge->limit));
    case GAUGE_REFUSAL:
        return "limit reached";
    case GAUGE_SPEND:
        if (cost_sum_basis(&gauge->spend) == COST_UNKNOWN)
            return arena_printf(arena, "%s, unpriced", number_of(MAX(gauge->spend.requests, 0), "request").text);
        return arena_printf(arena, "%s spent", cost_sum_text(&gauge->spend).text);
    case GAUGE_CREDITS:
        break;
    }
    if (gauge->credits.limit > 0)
        return arena_strdup(arena, budget_use_text(&gauge->credits).text);
    return arena_printf(arena, "%s, no budget", number_of(llround(fmin(gauge->credits.used, 9e18)), "credit").text);
}

static const char *window_words(const struct gauge *gauge, struct arena *arena)
{
    if (gauge->kind == GAUGE_CREDITS)
        return "month";
    struct short_text name = limit_window_name(&gauge->limit);
    if (gauge->limit.scope)
        return arena_printf(arena, "%s (%s)", text_or(name.text, "plan"), gauge->limit.scope);
    return arena_printf(arena, "%s%s", gauge->kind == GAUGE_SPEND ? "last " : "", text_or(name.text, "plan"));
}

struct gauge_words gauge_words(const struct gauge *gauge, int64_t now_ms, struct arena *arena)
{
    const struct plan_limit *limit = &gauge->limit;
    struct gauge_words words = {
        window_words(gauge, arena), use_words(gauge, arena), "", "just now", UNKNOWN, LEVEL_FINE};
    if (gauge->kind == GAUGE_CREDITS)
        words.reset = arena_printf(arena, "resets %s", time_local(limit->resets_ms, "%b 1").text);
    else if (limit->resets_ms)
        words.reset = arena_printf(arena, "resets %s", limit_reset_time(limit, now_ms).text);
    if (now_ms - limit->read_ms >= MINUTE_MS)
        words.age = arena_printf(arena, "%s ago", time_age(limit->read_ms, now_ms).text);

    int percent = limit->is_refusal ? 100 : 0;
    if (!isnan(limit->used_percent)) {
        percent = MIN(limit_percent(limit), 100);
        words.filled =
            percent == 100 ? GAUGE_BAR_CELLS : MIN((percent * GAUGE_BAR_CELLS + 50) / 100, GAUGE_BAR_CELLS - 1);
    }
    if (percent >= NEARLY_USED_PERCENT)
        words.level = percent == 100 ? LEVEL_USED_UP : LEVEL_NEARLY_USED;
    return words;
}
