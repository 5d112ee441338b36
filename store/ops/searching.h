/* A search for a front end that keeps no roll call of its own. */
#pragma once

#include "store/query/search/search.h"

/* As query_search, and it looks who is running if the text asks that. */
bool search_with_states(struct query *query, const struct search_request *request, struct search_result *out,
                        struct error *err);
