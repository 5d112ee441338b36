/* A repository on this machine: its worktrees, its commits and who last changed each line. */
#pragma once

#include "store/git/git.h"

struct checkout {
    struct arena arena; /* owns all that the functions below return */
    const char *root;   /* of the worktree; outside git, the folder itself */
    const char *repository;
    bool in_git;
    const char *refusal;       /* as in `struct git_folder`; `in_git` is then false */
    struct strings worktrees;  /* the main one first */
    const atomic_bool *cancel; /* may be NULL */
};

/* `folder` NULL is ours. */
void checkout_open(const char *folder, const atomic_bool *cancel, struct checkout *out);
void checkout_release(struct checkout *checkout);

struct commit_file {
    const char *path;     /* relative to the root */
    const char *old_path; /* another where it was renamed */
};

struct commit {
    const char *hash, *message, *author_name, *author_email;
    int64_t authored_ms, committed_ms;
    struct commit_file *files; /* of a merge, those that it brought to its first parent */
    size_t file_count;
};

/* ERROR_MISSING if the checkout has no such commit. */
bool checkout_read_commit(struct checkout *checkout, const char *revision, struct commit *out, struct error *err);
/* Adds the commit's change to one file as a single hunk, with the whole file as context and no heading. */
bool checkout_read_patch(struct checkout *checkout, const char *hash, const struct commit_file *file, struct buf *out,
                         struct error *err);

struct file_commit {
    const char *path, *hash;
    int64_t committed_ms;
};

struct file_commits {
    struct file_commit *items;
    size_t count, capacity;
};

/* Adds the files that commits on any branch, tag or HEAD changed since then, by path and then oldest first. */
bool checkout_read_log(struct checkout *checkout, int64_t since_ms, struct file_commits *out, struct error *err);
/* The index of the first commit of `path` that can hold an edit made at `time_ms`, or `count`. */
size_t file_commits_after(const struct file_commits *log, const char *path, int64_t time_ms);

/* git keeps whole seconds, so a commit may seem older than an edit in it. */
bool commit_can_hold(int64_t committed_ms, int64_t edit_ms);

struct blamed_line {
    const char *text;
    const char *hash; /* NULL if it is not committed */
    int64_t authored_ms, committed_ms;
};

struct blamed_file {
    LIST(struct blamed_line) lines;
    struct strings paths; /* its names, now and where its lines came from */
};

/* `path` is relative to the root. No line of a file that git does not track is committed. */
bool checkout_blame(struct checkout *checkout, const char *path, struct blamed_file *out, struct error *err);
void blamed_file_release(struct blamed_file *file);

/* For the two files that implement this: runs git at the root, and fails with its message unless it exits 0. */
bool checkout_run(struct checkout *checkout, const char *const args[], struct buf *out, struct error *err);
