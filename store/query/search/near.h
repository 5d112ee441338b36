/* Sessions that have only some of the words, or words like them. Filters, exclusions and quotes still hold. */
#pragma once

#include "store/query/search/search_state.h"

/* Adds to the result's near hits, each with its note. */
void near_find(struct search *search);
