/* The session list, narrowed by a search. A session is searched together with its subagents. */
#pragma once

#include "store/query/filter.h"
#include "store/query/query.h"
#include "store/query/search/pattern.h"

/* What a list shows of a session. */
struct session_row {
    int64_t key, created_ms, updated_ms;
    const char *id, *title, *repository, *branch, *source, *agent_name, *device;
    int turn_count;
    bool starred, archived, unlisted, is_subagent;
    const struct session_row *first_subagent, *next_subagent; /* oldest first */
};

enum search_order {
    ORDER_NEWEST,
    ORDER_BEST,
};

struct search_request {
    const char *text; /* NULL or blank lists everything */
    struct filter filter;
    enum search_order order;
    bool flat; /* the hits stay in that order, and there are no groups */
    /* For a first frame: when not 0, the result may stop after this many hits and say `partial`. Counts stay exact. */
    size_t enough;
    bool once; /* no other search follows, so nothing is loaded for the sake of one */
};

struct search_group {
    const char *repository; /* NULL is "Other" */
    size_t first, count;    /* in `hits`, which if `partial` may end sooner */
};

/* It never changes and does not depend on the query that made it, so any thread may use and release it. */
struct search_result {
    struct pattern pattern;
    LIST(struct search_group) groups; /* by their first hit */
    LIST(const struct session_row *) hits;
    size_t found;  /* sessions that match */
    size_t listed; /* sessions that an empty search with no filter lists */
    bool partial;
    int64_t elapsed_us;
    struct catalog *catalog; /* owns the rows */
};

/* Release `out` even after a failure. */
bool query_search(struct query *query, const struct search_request *request, struct search_result *out,
                  struct error *err);
void search_result_release(struct search_result *result);

enum match_place {
    MATCH_TURN,
    MATCH_CHECKPOINT,
    MATCH_TOOL,
    MATCH_FILE,
    MATCH_REF,
    MATCH_META,
    MATCH_PLACE_COUNT,
};
extern const char *const MATCH_PLACE_NAMES[];

/* Where and how a hit matched. */
struct search_match {
    char *snippet;  /* clean, on one line, with the match near its start; NULL if no text was asked for */
    char *document; /* the whole text that the snippet is from */
    struct spans highlights;
    enum match_place place; /* of the snippet */
    int turn;               /* the first with a match, or NO_TURN */
    char *subagent_id;      /* if the snippet is from one; `turn` is then its turn */
    unsigned places;        /* 1 << place: all of them with `every_place`, else the snippet's */
};

/* Reads the session's text until it has a match, so ask only for rows on screen. */
bool query_search_match(struct query *query, const struct pattern *pattern, const struct session_row *row,
                        bool every_place, struct search_match *out, struct error *err);
/* Makes the snippet again from another version of its document, such as a masked one. */
void search_match_quote(struct search_match *match, const struct pattern *pattern, const char *document);
void search_match_release(struct search_match *match);
/* Adds the session's turns that have a match in their text, commands, failures or checkpoints, in order. */
bool query_matching_turns(struct query *query, const struct pattern *pattern, int64_t session_key, struct numbers *out,
                          struct error *err);
