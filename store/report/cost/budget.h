/* The config's monthly [budget], and how much of it this month has used. */
#pragma once

#include "store/report/cost/cost.h"

enum budget_unit {
    BUDGET_DOLLARS, /* of all agents, billed or estimated */
    BUDGET_CREDITS, /* Copilot's */
    BUDGET_UNIT_COUNT,
};

struct budget {
    enum budget_unit unit;
    double limit; /* 0 where the config sets none; the rest is then 0 too */
    double used;
    double heading_for; /* by the month's end, at its pace so far */
    bool is_estimate;   /* `used` is, in part */
    bool is_floor;      /* some usage is missing from `used` */
};

struct budgets {
    struct budget of[BUDGET_UNIT_COUNT];
};

/* For the local month that holds `now_ms`, over all history, whatever a view's filters. Without a budget it reads
 * nothing. */
bool budgets_read(struct query *query, int64_t now_ms, struct budgets *out, struct error *err);

struct short_text budget_use_text(const struct budget *budget);     /* "~$62.10 of $100", "930 of 1,500 credits" */
struct short_text budget_share_text(const struct budget *budget);   /* "62%" */
struct short_text budget_heading_text(const struct budget *budget); /* "~$77" */
