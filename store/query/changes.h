/* Which sessions changed which files, and which commits they are known to be behind. */
#pragma once

#include "store/query/query.h"
#include "store/record/history.h"
#include "store/util/map.h"

/* Where something happened in history. */
struct moment {
    const struct session *session;
    const struct session *top; /* the same, or for a subagent the session in which a person prompted */
    int turn;                  /* in `session` */
    int64_t time_ms;
};

struct change {
    struct moment at;
    const char *path;
    int call;
    int64_t namesake; /* the change before it to a file of the same name, or UNKNOWN */
    const char *diff; /* after query_change_diffs, where its log has one */
    bool inferred;
};

/* From weakest to strongest. */
enum link_kind {
    LINK_NONE,
    LINK_RECORDED, /* the session made the commit */
    LINK_BOUND,
    LINK_UNBOUND,
};

struct commit_link {
    struct moment at;
    const char *hash; /* may be short */
    enum link_kind kind;
    bool manual; /* a person bound it, and not a hook */
};

/* Zeroed is empty. One session is always the same pointer. */
struct change_log {
    struct arena arena;
    LIST(struct change) changes;    /* those of a session lie together, in order */
    LIST(struct commit_link) links; /* by hash */
    LIST(const struct session *) sessions;
    struct map session_by_key;
    struct map last_by_name; /* of the changes, by the hash of a file's name */
};

/* Adds the changes to files whose name, without its folder, is that of one of `paths`. With NULL, all. */
bool query_changes(struct query *query, const struct strings *paths, struct change_log *log, struct error *err);
bool query_commit_links(struct query *query, struct change_log *log, struct error *err);
/* Fills in the diffs of the session whose changes start at `first`. A log that cannot be read gives none. */
bool query_change_diffs(struct query *query, struct change_log *log, size_t first, struct error *err);
void change_log_release(struct change_log *log);

/* Steps through the links of a commit, starting from NULL. */
const struct commit_link *change_log_next_link(const struct change_log *log, const char *hash,
                                               const struct commit_link *previous);
/* The strongest between a top session and a commit, which may be NULL. */
enum link_kind change_log_link(const struct change_log *log, const struct session *top, const char *hash);

/* The index, time and prompt of the top session's turn at that moment. NO_TURN if it has none. */
bool query_turn_at(struct query *query, const struct moment *at, struct arena *arena, struct turn *out,
                   struct error *err);
