/* How much of each plan is left: what the clients tell, and where they tell no share, what was spent. */
#pragma once

#include "store/report/cost/budget.h"
#include "store/source/kit/plan_limits.h"

enum gauge_kind {
    GAUGE_SHARE,
    GAUGE_REFUSAL,
    GAUGE_SPEND,
    GAUGE_CREDITS,
};
extern const char *const GAUGE_KIND_NAMES[];

struct gauge {
    enum gauge_kind kind;
    const char *source;
    const char *home;        /* where the agent has several; else NULL */
    struct plan_limit limit; /* its share is NaN where there is none */
    struct cost_sum spend;   /* of GAUGE_SPEND */
    struct budget credits;   /* of GAUGE_CREDITS; `used` is there even without a limit */
};

struct gauges {
    struct arena arena;
    struct gauge *items;
    size_t count, capacity;
    const char *wants_status_line; /* the source that is in use, and whose shares only a status line would give */
};

/* It reads the ends of each agent's last few logs, and this month's usage at most. Release `out` even after a failure.
 */
bool limits_build(struct query *query, int64_t now_ms, struct gauges *out, struct error *err);
void limits_release(struct gauges *gauges);

/* The line for a client's status bar, from the JSON that the client handed over, whose shares it keeps. It opens no
 * index, and adds a line even when it fails. */
bool status_line_build(const struct settings *settings, const char *json, struct buf *out, struct error *err);

/* ---- limits_words.c: the same words in every front end. ---- */

enum {
    GAUGE_BAR_CELLS = 10
};

enum gauge_level {
    LEVEL_FINE,
    LEVEL_NEARLY_USED,
    LEVEL_USED_UP,
};

struct gauge_words {
    const char *window; /* "5 hours", "week (opus)", "month" */
    const char *use;    /* "42% used", "limit reached", "~$3.10 spent" */
    const char *reset;  /* "resets 19:57", or "" */
    const char *age;    /* "3m ago" */
    int filled;         /* of GAUGE_BAR_CELLS; UNKNOWN without a share */
    enum gauge_level level;
};

struct gauge_words gauge_words(const struct gauge *gauge, int64_t now_ms, struct arena *arena);
/* "5 hours", "week", "90 minutes"; "" if unknown. */
struct short_text limit_window_name(const struct plan_limit *limit);
/* "19:57", with the day if that is not today. */
struct short_text limit_reset_time(const struct plan_limit *limit, int64_t now_ms);
/* Rounded down, so that 100 means used up. */
int limit_percent(const struct plan_limit *limit);
