/* A word that tens of thousands of documents have takes longer to count than a keystroke may. The pause after a key is
 * time enough, so what the next key could ask for is counted then. No answer depends on it. */
#pragma once

#include "store/query/query.h"

/* Call after the search for `text`, with the same query. It stops at the query's cancel flag. */
bool query_search_ahead(struct query *query, const char *text, struct error *err);
