/* The answer to a search, as the rows of the session list. It is built off the input thread. */
#pragma once

#include "store/config/list_style.h"
#include "store/query/search/search_match.h"
#include "store/util/map.h"
#include "ui/widgets/folds.h"

enum entry_kind {
    ENTRY_RUNNING_HEADING,
    ENTRY_NEAR_HEADING,
    ENTRY_CHANGES, /* what the near hits below it have instead of what was typed */
    ENTRY_GROUP,
    ENTRY_SESSION,
    ENTRY_DETAIL, /* a session's second row */
    ENTRY_SUBAGENT,
};

struct list_entry {
    const struct session_row *session; /* of a heading: the first under it */
    enum entry_kind kind;
    int folded;                       /* how many sessions or subagents are folded away under it */
    const struct search_group *group; /* NULL in a flat list, and for a pinned session */
};

struct listing {
    int holders; /* counted on the input thread */
    char *text;
    struct list_style style;
    bool has_snippets;
    struct search_result result;
    LIST(struct list_entry) entries;
    struct map pinned; /* the hashes of the ids of the running sessions on top */
    LIST(struct search_match) matches;
    struct map match_places; /* from a session's key */
};

struct list_folds {
    struct folds folds; /* by entry_key */
    bool all;
};

/* The same for the same repository or session, in any listing. */
uint64_t entry_key(const struct list_entry *entry);
/* How many of the group's sessions stand under it, and are not pinned. */
size_t listing_group_size(const struct listing *listing, const struct search_group *group);
/* By its entry_key. Where there is none, `place` stays as it is. */
bool listing_find(const struct listing *listing, uint64_t key, int64_t *place);
/* It starts with one holder. Drop it even after a failure. */
bool listing_build(struct query *query, const struct search_request *request, struct list_style style,
                   const struct list_folds *folds, struct listing **out, struct error *err);
/* NULL until it has been read. */
const struct search_match *listing_match(const struct listing *listing, const struct session_row *session);
/* Takes the match over. */
void listing_add_match(struct listing *listing, const struct session_row *session, struct search_match *match);
/* `listing` may be NULL. */
void listing_drop(struct listing *listing);
