/* "Best match": BM25 over whole sessions, with a title's words counting for more. */
#pragma once

#include "store/query/search/catalog.h"

/* Sorts the hits, best first. Equal ones keep their order. */
bool ranking_sort(struct query *query, struct search_result *result, struct error *err);
