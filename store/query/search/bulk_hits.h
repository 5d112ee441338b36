/* The sessions that have the words only in what calls printed or wrote. */
#pragma once

#include "store/query/search/search_state.h"

/* The exact ones, best first. */
struct bulk_hits {
    struct session_rows rows;
    size_t pasted; /* so many of the first have several words just as they were typed */
};

/* Marks them as hits and gives each its note. Near ones go straight into the result, and so does how sure the count
 * is. `text_hits` is the number of hits so far. */
struct bulk_hits bulk_hits_find(struct search *search, size_t text_hits);
