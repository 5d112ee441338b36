/* Sorts usage into the rows of a cost table. It runs for every request ever made, so the common case is a comparison.
 */
#pragma once

#include "store/query/spend.h"
#include "store/report/cost/cost.h"
#include "store/util/map.h"

struct cost_period {
    int64_t start_ms, end_ms;
    size_t row;
};

/* Set the first three, and leave the rest zero. */
struct cost_groups {
    enum cost_key by;
    struct arena *arena; /* takes the rows' text */
    const struct prices *prices;

    struct cost_rows rows;
    struct map row_by_key;
    LIST(const struct session *) last_counted; /* for each row */
    const struct session *session;             /* of the usage before, and its row */
    size_t session_row;
    LIST(struct cost_period) periods; /* in order */
    struct cost_period period;        /* of the usage before */
    struct made_prs prs;
    struct map newest_pr_by_scope, row_by_pr;
    struct numbers earlier_pr; /* for each, the one before it in its scope, or -1 */
    int64_t session_pr;        /* the newest in the session's scope, or -1 */
};

bool cost_groups_prepare(struct cost_groups *groups, struct query *query, struct error *err);
/* The row for this usage, added if new, and valid until the next call. A session's usage must come in one run. */
NEVER_NULL struct cost_row *cost_groups_row(struct cost_groups *groups, const struct session *session,
                                            const struct usage *usage);
struct cost_rows cost_groups_take_rows(struct cost_groups *groups);
void cost_groups_release(struct cost_groups *groups);
