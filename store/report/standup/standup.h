/* The standup: the work of a window by repository and branch, each piece done or in progress by its evidence. */
#pragma once

#include "store/git/pull_request.h"
#include "store/query/filter.h"
#include "store/query/query.h"
#include "store/report/outcome.h"

/* Whom a report asks beside the index. A screen draws the last of these first, and works its way up. */
enum standup_depth {
    ASK_GIT_AND_GH, /* may take some seconds */
    ASK_GIT,        /* PR states come from the cache */
    ASK_NOBODY,
};

struct standup_request {
    struct filter filter; /* a `since_ms` of 0 is standup_default_since */
    int64_t now_ms;
    enum standup_depth depth;
};

/* Where a line of the report leads. */
struct standup_place {
    const char *session_id;
    int turn; /* may be NO_TURN */
};

struct standup_pr {
    struct pull_request pr;
    struct standup_place place;
};

struct standup_issue {
    int64_t number;
    const char *url; /* may be NULL */
    struct standup_place place;
};

/* The most that an item has to show. */
enum standup_weight {
    WEIGHT_NONE, /* it is folded into the closing line */
    WEIGHT_LOOSE_END,
    WEIGHT_EDITS, /* or issues that it opened */
    WEIGHT_COMMITS,
    WEIGHT_PR,
};

struct standup_item {
    uint64_t key; /* the same in the next report */
    enum standup_weight weight;
    bool done;
    bool lacks_pr; /* it has commits on a branch of its own, which are not merged, and no pull request */
    const char *title, *repository, *branch; /* the last two may be NULL */
    const char *status;                      /* three to seven words */
    const char *reason;                      /* why it is done or in progress */
    int64_t updated_ms;
    struct strings sessions; /* ids, the one shown first */
    struct strings commits;  /* hashes, oldest first */
    struct strings key_files;
    struct strings inferred_files; /* those of them that are known only from shell commands and commits */
    LIST(struct standup_pr) prs;
    LIST(struct standup_issue) issues;
    size_t first_loose_end, loose_end_count;     /* its own among the report's */
    struct standup_place start, evidence, edits; /* its first turn in the window, that of `reason`, the last edit */
};

struct loose_end {
    const char *session_id;
    struct ending ending;
};

struct standup {
    struct arena arena;
    int64_t since_ms, until_ms, now_ms;
    LIST(struct standup_item)
    items;         /* done first; then heaviest and newest first, with work outside any repository last */
    size_t listed; /* those after so many are folded, done or not */
    LIST(struct loose_end) loose_ends;
    int64_t last_active_ms; /* without items: when there last was any, or 0 */
    bool gh_could_add;      /* it was not asked, and some PR state is missing or old */
    const char *pr_notice;  /* why PR states are missing or old, or NULL */
};

/* 24 hours before the window's end, or on a Monday the start of Friday. `until_ms` may be 0. */
int64_t standup_default_since(int64_t until_ms, int64_t now_ms);
/* Release `out` even after a failure. */
bool standup_build(struct query *query, const struct standup_request *request, struct standup *out, struct error *err);
void standup_release(struct standup *standup);
