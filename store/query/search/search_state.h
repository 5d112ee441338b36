/* One search while it runs, for the files of this folder. It goes through these steps:
 *
 *   exact.c       which sessions the filters allow, and which of those have every word
 *   bulk_hits.c   which more have them in output or written code (bulk_candidates.c, bulk_reading.c)
 *   ranking.c     their order
 *   near.c        with few hits, which have something like the words (clues.c, variants.c)
 *
 * All work on arrays with an item for each of the catalog's entries, and learn where a term stands from
 * occurrences.c. The first failure sticks: later look-ups find nothing, and the search reports it at its end. */
#pragma once

#include "store/query/search/catalog.h"
#include "store/query/search/search_cache.h"
#include "store/record/bulk.h"

enum {
    FEW_HITS = 5, /* with fewer than this in the index, a search tries harder */
    MOST_NEAR_HITS = 20
};

/* How a session meets a demand, from worst to best. */
enum held {
    HELD_NOT,
    HELD_BY_NAME, /* of its branch or repository */
    HELD_BY_TEXT,
    HELD_BY_ID,
};

/* A word or phrase to look for, or several with OR between them. */
struct demand {
    const struct term *terms;
    size_t term_count;
    uint8_t *held;        /* enum held, for each entry */
    size_t text_sessions; /* how many have it in their text */
};

struct search {
    struct query *query;
    const struct search_request *request;
    struct search_result *result;
    struct search_cache *cache;
    const struct catalog *catalog;
    size_t entry_count;
    struct arena arena; /* for what ends with the search */
    struct error failure;

    LIST(struct demand) demands;
    struct term in_a_row; /* all their words as a phrase; without tokens if there are alternatives */
    bool *allowed;        /* by the filters and exclusions */
    bool *is_hit;         /* exact or near */
};

/* What became of one typed word in a near hit. */
struct word_note {
    const char *typed;
    const struct term *found; /* NULL if it was left out */
    bool changed;
    int64_t document; /* one that has it, or 0 if that is not known */
};

/* A match in output or written code, as the log showed it. */
struct bulk_match {
    const struct session_row *member; /* the hit, or its subagent */
    enum bulk_kind kind;
    int turn, call;
    const char *excerpt;
    size_t offset; /* of the match in it */
};

/* What a hit's match needs that cannot be found again in the index. The result's arena owns it all. */
struct hit_note {
    struct bulk_match bulk; /* without an excerpt if there is none */
    bool is_near;
    struct pattern pattern; /* of the terms that a near hit has */
    struct word_note *words;
    size_t word_count;
};

/* Zeroed, and valid until the search ends. */
NEVER_NULL void *search_array(struct search *search, size_t item_size);
/* A constant statement, bound and ready to step. End it with search_done. */
struct stmt *search_select(struct search *search, const char *sql, const struct db_value *values);
void search_done(struct search *search, struct stmt *stmt);
bool search_failed(const struct search *search);
void search_add_note(struct search *search, const struct session_row *row, const struct hit_note *note);
/* NULL if it has none. */
const struct hit_note *search_note_of(const struct search_result *result, const struct session_row *row);
