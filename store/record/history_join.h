/* Two copies of one session, side by side: what the other has that ours lacks, and the two as one. */
#pragma once

#include "store/record/history.h"

/* Usage that a reader works out, and may work out otherwise from a longer log. */
enum {
    USAGE_DERIVED = USAGE_SIDE | USAGE_SUMMED | USAGE_PARTIAL
};

/* How the numbers of our records of one kind moved: those from `from` on are higher `by` so many. */
struct shift {
    int from, by;
};

struct history_shift {
    struct shift turns, calls, thoughts, checkpoints, usage;
};

/* The lists hold the other copy's turn numbers, or NO_TURN, once for each record. */
struct difference {
    struct numbers missing; /* only the other has it, and a join adds it */
    struct numbers changed; /* both have it, in other words, so a join cannot hold both */
    size_t missing_work;    /* tool calls and model requests that only the other has */
    struct history_shift shift;
};

enum join_precedence {
    JOIN_OURS_STANDS,
    JOIN_OTHER_STANDS,
};

/* Adds to `ours` what only `other` has, but for turns that ours knows to be rewound. Each is a whole session. The
 * precedence says whose words stand where they differ. `out` may be NULL. */
void history_join(struct history *ours, const struct history *other, enum join_precedence precedence,
                  struct difference *out);
/* The same with the session's earlier part, whose words stand if the user restored it. `shift` may be NULL. */
void history_join_earlier_part(struct history *ours, const struct history *earlier, struct history_shift *shift);
/* Finds what a join would, and changes nothing. */
void history_compare(const struct history *ours, const struct history *other, struct difference *out);
/* A copy with lists of its own, which borrows the text: release it before the original. */
struct history history_borrow(const struct history *original);
void difference_release(struct difference *difference);
