/* Answers that need no catalog of every session, for the moments when loading one would be most of the wait. */
#pragma once

#include "store/query/search/search_state.h"

bool shortcut_is_plain_list(const struct search_request *request, const struct pattern *pattern);
/* Every group of the plain list with its count, and the first `enough` hits. */
bool shortcut_first_page(struct query *query, const struct search_request *request, struct search_result *out,
                         struct error *err);
/* The keys, as catalog_load takes them, of the few sessions that may have a search's one word. Else NULL. */
char *shortcut_candidates(struct search *search);
bool shortcut_count_listed(struct query *query, size_t *out, struct error *err);
