/* What a client tells of the limits of its user's plan. A share is only ever the client's own figure. */
#pragma once

#include "store/util/json.h"

enum {
    FIVE_HOURS_MINUTES = 5 * 60,
    WEEK_MINUTES = 7 * 24 * 60
};

struct plan_limit {
    const char *scope;      /* the model or feature that it is for; NULL for all use */
    int64_t window_minutes; /* 0 where unknown */
    bool is_refusal;        /* a request was turned down, and no share was told */
    double used_percent;
    int64_t resets_ms; /* 0 where unknown */
    int64_t read_ms;   /* when the client learnt it */
};

/* Of one home, which stands for one account. Zeroed is empty. */
struct plan_limits {
    struct arena arena;
    struct plan_limit *items;
    size_t count, capacity;
    int64_t served_ms; /* when a request last went through, which ends a refusal before its time */
};

/* The one for the same window and scope, or NULL. */
struct plan_limit *plan_limits_find(const struct plan_limits *limits, const struct plan_limit *like);
/* Takes the place of an older one. A share that is no number from 0 up is left out. The text is copied. */
void plan_limits_add(struct plan_limits *limits, struct plan_limit limit);
/* False once its window has been reset. */
bool plan_limit_holds(const struct plan_limits *limits, const struct plan_limit *limit, int64_t now_ms);
void plan_limits_release(struct plan_limits *limits);

/* What a client hands to its status-line command. The text is borrowed from that, or lies in the limits' arena. */
struct status_line_input {
    const char *home; /* NULL if it does not show */
    const char *model;
    int64_t context_tokens, context_window; /* 0 where unknown */
    double usd;                             /* by the client's own reckoning; 0 where unknown */
    struct plan_limits limits;
};

/* An agent's part in `daybook limits`. Any member may be left out. */
struct plan_signs {
    /* Adds what the end of one log says. Its cost must not grow with the log. */
    void (*read_log)(const char *path, struct plan_limits *limits);
    int log_role;
    /* Fills in a zeroed `out`. */
    void (*read_status_line)(const cJSON *input, int64_t now_ms, struct status_line_input *out);
    int64_t spend_minutes; /* without a share for this window, show what was spent in it */
    bool counts_credits;   /* by the month, against the config's budget */
};
