/* The words of the history that a typed word may have meant. */
#pragma once

#include "store/query/search/search_state.h"

enum variant_kind {
    VARIANT_SAME_STEM,  /* expiring: expires */
    VARIANT_RELATED,    /* parser: parsing */
    VARIANT_LOOKALIKE,  /* discout: discount, and timedout: etimedout; but not what merely starts with it */
    VARIANT_ENDING_SO,  /* ock: lock, block */
    VARIANT_SHORT_HASH, /* a whole hash: its first seven characters, or more */
};

/* For a folded word. They are few, the closest first, and valid until the search ends. The caller releases the list. */
struct strings variants_of(struct search *search, const char *word, enum variant_kind kind);
