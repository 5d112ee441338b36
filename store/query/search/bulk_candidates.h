/* Where in the logs the words may be, by the filters of store/schema/bulk_filter.h. */
#pragma once

#include "store/query/search/search_state.h"

/* A stretch of calls that could make a session a hit. */
struct bulk_candidate {
    size_t entry;  /* that session */
    size_t member; /* whose calls they are: the same, or its subagent */
    int first_call, last_call;
    bool has_all;     /* it may have every word */
    bool has_missing; /* it may have those that the session's text lacks, which are rare ones */
};

struct bulk_candidates {
    struct bulk_candidate *items;
    size_t count, capacity;
};

/* Of the allowed sessions that are no hits, the likeliest first. It may stop once it has more than `enough`. */
struct bulk_candidates bulk_find_candidates(struct search *search, size_t enough);
/* Adds the keys of the sessions that may have the term, until `keys` has more than `most`. It needs no catalog. */
void bulk_add_sessions(struct search *search, const struct term *term, size_t most, struct numbers *keys);
/* A number in a longer message differs from one run to the next, so a near hit may do without it. */
bool bulk_may_lack(const struct search *search, const struct demand *demand);
