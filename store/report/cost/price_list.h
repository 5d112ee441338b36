/* Every model that has a price, and those in use that have none. */
#pragma once

#include "store/report/cost/cost.h"

struct price_line {
    const char *model;
    const struct price *price; /* NULL for none; it lives as long as the query */
    int64_t sessions;          /* that used it */
    bool lacks_cost;           /* some of its usage has no dollars at all: neither billed, listed nor logged */
};

struct price_list {
    struct arena arena;
    LIST(struct price_line) lines; /* unused, then in use with a price, then in use without; each by name */
};

/* The filter says what counts as use. Release `out` even after a failure. */
bool price_list_build(struct query *query, const struct filter *filter, struct price_list *out, struct error *err);
void price_list_release(struct price_list *list);
