/* Which repository each session belongs to, from what all of them say together. The answer follows from the sessions
 * and the folder memory alone, and not from their order. Nothing here reads the disk. */
#pragma once

#include "store/journal/folder_memory.h"

struct placing {
    int64_t key;
    /* Its device, cwd, git_root, branch and created_ms; and repository and repository_guessed, as it was read. */
    struct session session;

    /* The answer. */
    const char *repository;
    bool guessed;
    const char *checkout; /* what tells it from others of its name, where it has no remote to do that */
    bool excluded;        /* it lies in one of `excluded_folders` */
};

struct grouping_input {
    struct placing *placings;
    size_t count;
    const struct folder_memory *memory;
    const struct numbers *excluded_folders; /* by grouping_folder_key: those of repositories that history leaves out */
    const char *home;
};

void grouping_settle(const struct grouping_input *input, struct arena *arena);

/* Stands for the session's main checkout, as far as the session alone tells it, without spelling it. */
uint64_t grouping_folder_key(const struct session *session);
/* False for a home and the like: where that is a repository, of dotfiles say, the projects below it are not part of it.
 */
bool folder_may_hold_project(const char *folder, const char *home);
/* The name that a repository takes from its folder. */
NEVER_NULL const char *repository_named_after(const char *folder, struct arena *arena);
