/* Where and how a hit matched. */
#pragma once

#include "store/query/search/search.h"

enum match_place {
    /* In the index's documents, in the order in which a snippet is looked for. */
    MATCH_TURN,
    MATCH_CHECKPOINT,
    MATCH_TOOL,
    MATCH_FILE,
    MATCH_REF,
    MATCH_META,
    MATCH_ANSWER, /* what the user said to a call; it is found among MATCH_TOOL's documents */
    /* In the log. */
    MATCH_OUTPUT,
    MATCH_CODE,
    /* In the session's row. */
    MATCH_BRANCH,
    MATCH_REPOSITORY,
    MATCH_ID,
    MATCH_PLACE_COUNT,
};
extern const char *const MATCH_PLACE_NAMES[];

struct search_match {
    char *snippet;  /* clean, on one line, with the match near its start; NULL if no text was asked for */
    char *document; /* the text that the snippet is from, with all of any credential that the snippet touches */
    struct spans highlights;
    enum match_place place; /* of the snippet */
    int turn;               /* of the snippet, or NO_TURN */
    int call;               /* whose output or code the snippet is from, or NO_CALL */
    char *subagent_id;      /* if the snippet is from one; `turn` and `call` are then its own */
    unsigned places;        /* 1 << place: all of them with `every_place`, else the snippet's */

    /* Only for a near hit. */
    char *changes; /* "discout → discount, without approach"; NULL if only filler was left out */
    char *sought;  /* a search for the words that it really has */
};

/* For one of the result's hits, exact or near. It reads the session's text, so ask only for rows on screen.
 * An exact hit's snippet is of its best text, but with `every_place` of its first that matches. */
bool query_search_match(struct query *query, const struct search_result *result, const struct session_row *row,
                        bool every_place, struct search_match *out, struct error *err);
/* What to highlight in a hit: what was typed, or for a near hit what it has instead. */
const struct pattern *search_hit_pattern(const struct search_result *result, const struct session_row *row);
/* Makes the snippet again from another version of its document, such as a masked one. */
void search_match_quote(struct search_match *match, const struct pattern *pattern, const char *document);
void search_match_release(struct search_match *match);
/* Adds the session's turns that have a match in their text, commands, failures or checkpoints, in order. */
bool query_matching_turns(struct query *query, const struct pattern *pattern, int64_t session_key, struct numbers *out,
                          struct error *err);
