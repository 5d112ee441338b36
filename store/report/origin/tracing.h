/* What blame, commit and the hook share: history's changes to some files of one checkout. */
#pragma once

#include "store/query/changes.h"
#include "store/report/origin/edit_match.h"
#include "store/report/origin/origin.h"
#include "store/util/timestamp.h"

struct tracing {
    struct query *query;
    struct checkout *checkout;
    struct change_log log;
    struct map diffs_read; /* session keys */
    size_t sessions_unread;
    struct map origin_places;
    struct map former_roots; /* worktrees that git once said were of this checkout */
};

/* Reads the links, and the changes to files named like `paths`. */
bool tracing_begin(struct tracing *tracing, struct query *query, struct checkout *checkout, const struct strings *paths,
                   struct error *err);
void tracing_release(struct tracing *tracing);

/* True if the change was to this path of the repository, in any worktree or clone of it. */
bool tracing_is_of_file(struct tracing *tracing, const struct change *change, const char *path);
/* The same for this worktree alone. */
bool tracing_is_in_worktree(const struct tracing *tracing, const struct change *change, const char *path);
/* True if the change was made shortly enough before a commit with these times. */
bool change_precedes(const struct change *change, int64_t authored_ms, int64_t committed_ms);

/* `changes` are indexes into those of the log. */
void change_log_sort_newest_first(const struct change_log *log, struct numbers *changes);
/* Sorts them newest first and reads their diffs, up to a limit of sessions in all. */
bool tracing_read_diffs(struct tracing *tracing, struct numbers *changes, struct error *err);
/* True if its log was read and has no diff for it, as with sessions that only list their files. */
bool tracing_lacks_diff(const struct tracing *tracing, const struct change *change);
/* Says so if the limit was reached, else NULL. */
const char *tracing_caveat(struct tracing *tracing);

/* Finds or adds the origin for that moment, and gives its index. */
bool tracing_origin(struct tracing *tracing, const struct moment *at, enum link_kind link, struct origins *origins,
                    int *index, struct error *err);
void origins_release(struct origins *origins);

/* A file before and after a commit. */
struct file_patch {
    struct match_text before, after;
};

bool file_patch_read(struct checkout *checkout, const char *hash, const struct commit_file *file,
                     struct file_patch *out, struct error *err);
/* True if the commit adds a line that the edit wrote, or, where the edit wrote none, removes one that it removed. */
bool file_patch_holds(struct file_patch *patch, const char *diff);
void file_patch_release(struct file_patch *patch);

/* What a change has to do with a commit. */
struct contribution {
    const struct change *change;
    const struct commit_file *file;
    bool held; /* the commit has its lines */
};

struct contributions {
    struct contribution *items;
    size_t count, capacity;
};

/* Begins the tracing, and adds the changes to the commit's files that could be in it, newest first for each file. */
bool tracing_begin_commit(struct tracing *tracing, struct query *query, struct checkout *checkout,
                          const struct commit *commit, struct contributions *out, struct error *err);
