/* Asks git, without a shell, a prompt, a lock or an endless wait. */
#pragma once

#include "store/util/arena.h"
#include "store/util/dialogue.h"

/* Arguments without which a partial clone would go and fetch a commit that it lacks. */
#define GIT_NO_FETCHING "-c", "protocol.allow=never"

/* Runs `git ARGS…` (which end with NULL) in the folder. True if git ran, whatever `git->status`. `git` is zeroed, or
 * has `cancel`, `input` or `timeout_ms` set; release it after. Put --end-of-options before names that come from
 * history. */
bool git_run(const char *folder, const char *const args[], struct process *git, struct error *err);
/* For what a report can do without: it waits less. Adds what git printed to `out`; false if it failed. `cancel` and
 * `input` may be NULL. */
bool git_ask(const char *folder, const atomic_bool *cancel, const char *const args[], const struct buf *input,
             struct buf *out);
/* As dialogue_ask, of a git that is started with these arguments unless it runs already. One that timed out is
 * not asked again until dialogue_end. */
bool git_converse(const char *folder, const char *const args[], struct dialogue *git, const char *question,
                  answer_test *is_whole, struct buf *answer);
/* The first line that it printed, or NULL if it failed or printed nothing. */
const char *git_line(const char *folder, const char *const args[], struct arena *arena);

struct git_folder {
    const char *root;       /* of its worktree; NULL outside git */
    const char *main;       /* the main worktree, or else the bare repository, that its worktrees share */
    const char *repository; /* owner/name from the remote, else the name of the main worktree's folder */
    const char *origin;     /* what a remote without an owner names: a folder on this machine, or a bare name */
    const char *refusal;    /* for the user, if git will not work in another owner's repository; else NULL */
};

enum git_answer {
    GIT_TOLD,
    GIT_CANNOT_TELL, /* the folder or git itself is missing, or git refuses it */
    GIT_HUNG,
};

enum git_answer git_ask_about_folder(const char *folder, struct arena *arena, struct git_folder *out);
/* The same, and true if git told. */
bool git_describe_folder(const char *folder, struct arena *arena, struct git_folder *out);

/* Once git has hung on a question that takes it no work, every call fails at once for some minutes. */
bool git_is_hung(void);
/* Makes a `refusal` the next warning, for a caller that goes on without git. */
void git_note_refusal(const char *refusal);
/* A warning for the user, once for each time that git hung or a refusal was noted; else NULL. */
const char *git_take_warning(void);
