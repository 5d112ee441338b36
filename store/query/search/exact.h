/* The sessions that have all that was typed, by the index and the catalog. */
#pragma once

#include "store/query/search/search_state.h"

/* Fills in the search's `allowed`, `demands`, `in_a_row` and `is_hit`, and the result's `listed`. */
void exact_find(struct search *search);
/* For a hit: HELD_BY_ID if it was asked for by its id, else the worst way in which it meets a demand. */
enum held exact_how_held(const struct search *search, size_t entry);
