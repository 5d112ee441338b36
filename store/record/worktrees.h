/* Linked worktrees, told by their paths alone: most are removed within hours, and git then knows nothing of them. */
#pragma once

#include "store/record/history.h"

/* Parts of a path. */
struct worktree {
    size_t root_length; /* of its own top folder */
    size_t main_length; /* of the main checkout, or 0 if the path tells only the repository's name */
    const char *name;   /* of the repository, `name_length` long */
    size_t name_length;
};

/* True if the path lies where agents or people keep worktrees. `branch`, which may be NULL, tells where a worktree's
 * name ends if it has slashes. */
bool worktree_of_path(const char *path, const char *branch, struct worktree *out);
/* The path of the main checkout, or NULL. */
const char *worktree_main_checkout(const char *path, struct arena *arena);

/* The end of `path` that names the file in the session's repository, in whichever worktree it lies. NULL if outside. */
const char *path_in_repository(const struct session *session, const char *path);
/* The same, but all of a path that is outside. */
NEVER_NULL const char *path_shown_in_repository(const struct session *session, const char *path);
/* As a transcript has it: from the session's folder, or in another worktree from the top of that. */
NEVER_NULL const char *path_shown_in_session(const struct session *session, const char *path);
