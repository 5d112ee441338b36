/* Searches in process, for the tests of this folder. */
#pragma once

#include "store/query/search/search_match.h"

/* Refreshes, and searches as the browser does once it has read the logs. The result lives until the test ends. */
const struct search_result *search_for(const char *typed);
const struct search_result *search_with(struct search_request request);
/* With a query that may have searched before, and no refresh. */
const struct search_result *search_in(struct query *query, struct search_request request);
/* "a b ~ c d": the ids of the exact hits, then of the near ones. */
const char *hits_of(const struct search_result *result);
#define assert_hits(typed, ids) assert_string_equal(hits_of(search_for(typed)), ids)
/* Of the first hit, exact or near. */
const struct search_match *first_match(const char *typed);
/* "place/turn: snippet", with the highlights in brackets. */
const char *match_text(const struct search_match *match);
