/* What usage cost: in total, by day, by a key, and through one session turn by turn. */
#pragma once

#include "store/price/prices.h"
#include "store/query/filter.h"
#include "store/query/query.h"
#include "store/util/timestamp.h"

enum cost_key {
    BY_DAY,
    BY_WEEK,
    BY_MONTH,
    BY_REPO,
    BY_BRANCH,
    BY_PR,
    BY_MODEL,
    BY_AGENT,
    BY_SESSION,
    COST_KEY_COUNT,
};
extern const char *const COST_KEY_NAMES[]; /* day, week, …; ends with NULL */
extern const char *const COST_KEY_HEADINGS[];

/* The start of the month or week, or for any other key the day, that is `later` after the one holding the time. */
int64_t cost_period_start(enum cost_key by, int64_t time_ms, int later);

enum cost_column {
    COLUMN_KEY,
    COLUMN_SESSIONS,
    COLUMN_INPUT,
    COLUMN_CACHE_READ,
    COLUMN_CACHE_WRITE,
    COLUMN_OUTPUT,
    COLUMN_HIT_RATE,
    COLUMN_RATIO,
    COLUMN_CREDITS,
    COLUMN_PREMIUM,
    COLUMN_COST,
    COST_COLUMN_COUNT,
};
extern const char *const COST_COLUMN_NAMES[]; /* for --sort; ends with NULL */
extern const char *const COST_COLUMN_HEADINGS[];

/* A sum of usage. A count is UNKNOWN until some usage records it. Start from COST_SUM_EMPTY. */
struct cost_sum {
    int64_t requests, input, cache_read, cache_write, output;
    int64_t cacheable_input; /* of the usage that records its cache reads */
    int64_t unpriced_tokens;
    int64_t paired_output; /* of the usage that records its input */
    double billed_usd, estimated_usd, premium_requests;
    bool billed, estimated, premium; /* it has some usage of that kind */
    bool unpriced;                   /* some is missing from the dollars */
    bool partial; /* some is only a floor: the client recorded part of it, or its fast tier has no price */
};
extern const struct cost_sum COST_SUM_EMPTY;

struct cost_sum cost_sum_of(const struct usage *usage, struct cost cost);
void cost_sum_merge(struct cost_sum *sum, const struct cost_sum *more);
/* Billed only if all that has a price was. */
enum cost_basis cost_sum_basis(const struct cost_sum *sum);
/* "98% of tokens unpriced", or "" if all or none of them have a price. */
struct short_text cost_sum_gap(const struct cost_sum *sum);
/* $1.20 billed, ~$1.20 estimated, with + where some is missing; "unknown". */
struct short_text cost_sum_text(const struct cost_sum *sum);

/* How much of its day, week or month a row holds. */
enum row_coverage {
    COVERS_ALL,
    COVERS_PART,   /* the report starts or ends within it */
    COVERS_SO_FAR, /* a week or month that is not over */
};

struct cost_row {
    const char *key;   /* NULL for usage that has none: no repository, no PR, no time */
    const char *label; /* for people: a session's title, "Other" */
    int64_t sessions;
    struct cost_sum sum;
    int64_t start_ms, end_ms; /* of a day, week or month */
    enum row_coverage coverage;
    size_t number; /* its place before any sorting */
};

/* " (partial)", " (so far)" or "", to follow its label. */
const char *cost_row_suffix(const struct cost_row *row);
double cost_row_value(const struct cost_row *row, enum cost_column column);           /* NaN where unknown */
struct short_text cost_row_text(const struct cost_row *row, enum cost_column column); /* not for COLUMN_KEY */

struct cost_rows {
    struct cost_row *items;
    size_t count, capacity;
};

struct cost_request {
    struct filter filter; /* its times bound single requests, not sessions */
    enum cost_key by;
    /* With `within`, only the usage of one row of another table: the one by `within_by` whose key is `within_key`. */
    bool within;
    enum cost_key within_by;
    const char *within_key;
    bool with_trends; /* fill in `trends` */
};

/* Some of what one row spent on one day. */
struct cost_trend {
    size_t row_number;
    int64_t day_ms;
    double usd, input;
    bool unpriced;
};

struct cost_report {
    struct arena arena;
    enum cost_key by;
    const char *subject; /* what the request was narrowed to, or "" */
    int64_t since_ms, until_ms;
    struct cost_row total;
    struct cost_rows rows; /* times oldest first, anything else costliest first */
    struct cost_rows days; /* those with usage, oldest first */
    LIST(struct cost_trend) trends;
    bool first_note_warns; /* it names models without a price */
    struct strings notes;  /* sentences on what is estimated, unpriced or unrecorded */
};

/* A subagent's usage counts toward its parent. Release `out` even after a failure. */
bool cost_build(struct query *query, const struct cost_request *request, struct cost_report *out, struct error *err);
void cost_report_release(struct cost_report *report);
/* Unknown values go last either way. */
void cost_sort(struct cost_rows *rows, enum cost_column column, bool descending);
/* False for a column that only Copilot fills, where the total has none. */
bool cost_has_column(const struct cost_row *total, enum cost_column column);
/* One line: the dollars, and how much of them was billed and estimated. */
void cost_add_summary(const struct cost_sum *sum, struct buf *out);
/* Where to start so as to show `most_rows`. Of a table that runs through time, the recent end matters. */
size_t cost_first_shown(const struct cost_report *report, size_t most_rows);
/* With at most `most_rows` rows (SIZE_MAX for all); the total is of all. `outlook`, which may be NULL, is lines to
 * follow the first. */
void cost_add_markdown(const struct cost_report *report, const char *outlook, size_t most_rows, struct buf *out);

struct turn_cost {
    int turn; /* NO_TURN for what was spent outside the turns */
    int64_t time_ms;
    const char *prompt; /* its start, on one line */
    int64_t context;    /* input tokens of the turn's largest request, or UNKNOWN */
    bool compacted;     /* in or right after this turn */
    struct cost_sum sum;
};

struct session_cost {
    struct arena arena;
    struct session session;
    LIST(struct turn_cost) turns; /* turn N is item N; usage outside the turns, if any, follows */
    struct cost_sum total;
};

/* With its subagents, each in the turn during which it ran. Release `out` even after a failure. */
bool session_cost_build(struct query *query, const char *id, struct session_cost *out, struct error *err);
void session_cost_release(struct session_cost *cost);
/* Turns are numbered from `first_turn`. */
void session_cost_add_markdown(const struct session_cost *cost, int first_turn, struct buf *out);

/* A session's cost so far, for a line of status. */
struct session_spend {
    struct cost_sum total;  /* with its subagents */
    char model[100];        /* of its last request, as the client spells it; "" if unknown */
    int64_t context;        /* input tokens of that request, or UNKNOWN */
    int64_t context_window; /* of that model, or 0 if unknown */
};

/* It reads only usage, so it is quicker than session_cost_build. */
bool session_spend_read(struct query *query, const struct session *session, struct session_spend *out,
                        struct error *err);
