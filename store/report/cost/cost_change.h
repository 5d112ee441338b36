/* How a period's cost compares with that of the period before. */
#pragma once

#include "store/report/cost/cost.h"

struct cost_change {
    struct short_text period; /* "the 30 days before", "November"; "" where there is nothing to compare */
    struct cost_sum before;
    double factor; /* this period's dollars over those before; NaN unless both are known and the earlier is not 0 */
};

/* `total` is what the request gave. A request without a start has no period before it. */
bool cost_change_read(struct query *query, const struct cost_request *request, const struct cost_sum *total,
                      int64_t now_ms, struct cost_change *out, struct error *err);
/* "Up 12% from ~$3.10 in the 30 days before". Adds nothing where there is nothing to compare. */
void cost_change_add_text(const struct cost_change *change, struct buf *out);
