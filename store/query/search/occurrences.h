/* Where one term stands, whether it is negated or not. Each answer is cached, and valid until the search ends. */
#pragma once

#include "store/query/search/search_state.h"

/* Packed, since a common word has one for nearly every session. */
struct __attribute__((packed)) presence {
    uint32_t entry;
    unsigned documents : 15; /* that have the term, its subagents' too; 1 where they were not counted */
    bool in_title : 1;
};

struct occurrences {
    const struct presence *presences; /* by entry */
    size_t count;
    size_t sessions;          /* the top-level ones among them */
    const int64_t *documents; /* ids in rising order, of all of them or of none: a common word's are not kept */
    size_t document_count;
};

/* For text, and for `file:`, `ref:` and `tag:`. */
struct occurrences occurrences_of(struct search *search, const struct term *term);
/* The sessions whose branch or repository has a text term in its name, or whose id it starts. In place of a count of
 * documents, each presence has its enum held. */
struct occurrences occurrences_in_names(struct search *search, const struct term *term);
/* The sessions that began or ended at a time which strftime writes so. */
struct occurrences occurrences_at_date(struct search *search, const char *format, const char *date);
/* NULL if the entry has none. */
const struct presence *occurrences_find(const struct occurrences *occurrences, size_t entry);
