/* Looks in the log for what a filter says may be there. */
#pragma once

#include "store/query/search/bulk_candidates.h"

/* From worst to best. */
enum bulk_fit {
    FIT_NONE,
    FIT_BUT_FOR_NUMBERS, /* a near hit */
    FIT_MISSING_WORDS,   /* the session's text has the others */
    FIT_ALL_WORDS,
    FIT_IN_A_ROW,
};

struct bulk_finding {
    enum bulk_fit fit;
    int preference; /* among equal fits: a command's output, then written code, then what a file or page held */
    struct bulk_match match;
};

bool bulk_finding_is_better(const struct bulk_finding *a, const struct bulk_finding *b);
/* Gives the best that the stretch has. False if its log could not be read, which is no failure of the search. */
bool bulk_read_candidate(struct search *search, const struct bulk_candidate *candidate, struct bulk_finding *out);
