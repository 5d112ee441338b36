/* The session list, narrowed by a search. A session is searched together with its subagents. */
#pragma once

#include "store/query/filter.h"
#include "store/query/query.h"
#include "store/query/running_ids.h"
#include "store/query/search/pattern.h"
#include "store/util/map.h"

/* What a list shows of a session. */
struct session_row {
    int64_t key, created_ms, updated_ms;
    uint64_t id_hash; /* by hash_text */
    const char *id, *title, *repository, *branch, *source, *agent_name, *device;
    int turn_count;
    bool starred, archived, unlisted, is_subagent;
    const struct session_row *first_subagent, *next_subagent; /* oldest first */
};

struct session_rows {
    const struct session_row **items;
    size_t count, capacity;
};

enum search_order {
    ORDER_NEWEST,
    ORDER_BEST, /* one flat list, where there are words to rank by */
};

struct search_request {
    const char *text; /* NULL or blank lists everything */
    struct filter filter;
    struct running_ids running; /* for is:running and is:waiting */
    enum search_order order;
    bool flat;       /* there are no groups, whatever the order */
    bool near;       /* where exact hits are few, guess at more */
    bool reads_logs; /* to confirm what may be in output or written code, which is too slow for a keystroke */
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
    struct session_rows hits;         /* the exact ones */
    LIST(struct search_group) groups; /* by their first hit; none if `flat` */
    struct session_rows near;         /* best first; they are in no count and no group */
    size_t found;                     /* exact hits */
    size_t listed;                    /* sessions that an empty search with no filter lists */
    bool flat, partial;
    bool at_least;    /* more may match in output or written code that was not read */
    bool awaits_logs; /* the same request with `reads_logs` would read some of it */
    bool tried_near;
    int64_t elapsed_us;

    /* For the files of this folder. */
    struct catalog *catalog; /* owns the rows */
    struct arena arena;
    int64_t *best_documents; /* for each of the catalog's entries, or NULL */
    LIST(struct hit_note) notes;
    struct map note_by_key;
};

/* Release `out` even after a failure. */
bool query_search(struct query *query, const struct search_request *request, struct search_result *out,
                  struct error *err);
void search_result_release(struct search_result *result);
/* Adds a sentence or two on where and how a search with no hit looked. Nothing, if it had only filters. */
void search_add_what_was_tried(const struct search_result *result, struct buf *out);
