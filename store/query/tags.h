/* How often each tag is used. */
#pragma once

#include "store/query/filter.h"
#include "store/query/query.h"

struct tag_count {
    const char *tag;
    int64_t sessions;
    int64_t updated_ms; /* of the newest of them */
};

struct tag_counts {
    struct arena arena;
    struct tag_count *items;
    size_t count, capacity;
};

/* Over the sessions that the filter accepts, most used first. */
bool query_tag_counts(struct query *query, const struct filter *filter, struct tag_counts *out, struct error *err);
void tag_counts_release(struct tag_counts *counts);
