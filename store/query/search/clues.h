/* What was typed, as the words by which sessions are ranked. */
#pragma once

#include "store/query/search/occurrences.h"

/* One way in which a session may have a typed word. */
struct form {
    struct term term;
    struct occurrences found;
    float weight;  /* 1 as typed, and less the further off it is */
    bool changed;  /* it is a guess, which a near hit must own up to */
    bool is_name;  /* of a branch or repository */
    bool overlaps; /* its documents include those of other forms */
};

struct clue {
    const char *typed;
    LIST(struct form) forms;  /* as typed first, then by falling weight */
    struct occurrences dated; /* for a month or a year: the sessions of that time */
};

struct clues {
    struct clue *items;
    size_t count, capacity;
};

/* Each wanted term, as it is. */
struct clues clues_for_exact_hits(struct search *search);
/* The words that are not filler, each with what it may have meant. */
struct clues clues_for_near_hits(struct search *search);
void clues_release(struct clues *clues);
/* Whether a folded word is one that questions are full of, and that says nothing of what they are about. */
bool clue_is_filler(const char *word);
