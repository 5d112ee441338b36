/* One more letter of a common word loses few documents, and those are far quicker to find than all that stay. */
#pragma once

#include "store/query/search/search_state.h"

/* Adds the documents that have `wider` but not `term`. The terms are one token each, and the same but for their last
 * words: `wider` is a prefix, and its word, which the word list covers, is a start of the other's. False if there may
 * be more than `most`. */
bool narrowing_find_lost(struct search *search, const struct term *wider, const struct term *term, size_t most,
                         struct numbers *lost);
