/* What has reached a repository's default branch, here or on its remote as last fetched. Nothing is fetched. */
#pragma once

#include "store/util/arena.h"

#include <stdatomic.h>

/* These two go by the name alone. */
bool branch_is_usual_default(const char *branch); /* main, master or trunk */
/* False for those, a detached HEAD and NULL. */
bool branch_names_work(const char *branch);

struct default_branch {
    const char *folder;
    const char *name;    /* NULL if git cannot tell */
    const char *refs[2]; /* the local and the remote one, as far as they exist */
    size_t ref_count;
    const atomic_bool *cancel;
};

/* The one that origin/HEAD names, else main, master or trunk. `cancel` may be NULL. */
struct default_branch default_branch_find(const char *folder, const atomic_bool *cancel, struct arena *arena);

enum landing {
    LANDING_UNKNOWN, /* git could not tell, or does not have the commit */
    LANDED,
    NOT_LANDED,
};

/* One question for the two calls below, which answer any number with one or two runs of git. */
struct landing_question {
    const char *name; /* a commit's hash, or a path below the root */
    int64_t time_ms;  /* for a path: when it was edited */
    enum landing *answer;
};

struct landing_questions {
    struct landing_question *items;
    size_t count, capacity;
};

/* Is the commit in the branch? */
void default_branch_find_commits(const struct default_branch *branch, const struct landing_questions *commits);
/* Has a commit in the branch changed the file since it was edited? */
void default_branch_find_edits(const struct default_branch *branch, const struct landing_questions *paths);
