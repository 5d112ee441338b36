/* How well sessions answer the clues. */
#pragma once

#include "store/query/search/clues.h"

enum tier {
    TIER_EXACT,
    TIER_NEAR,
};

struct score {
    float total;
    float held_together;   /* the most worth that one document has */
    int64_t best_document; /* that one, or the best that is no label; 0 if that is not known */
};

/* A score for each entry, of which only the candidates' are filled in. */
NEVER_NULL struct score *ranking_score(struct search *search, const struct clues *clues, enum tier tier,
                                       const bool *candidates);
/* Adds the candidates' rows, the best first, and of equals the newest. */
void ranking_add_rows(struct search *search, const struct score *scores, const bool *candidates,
                      struct session_rows *out);
