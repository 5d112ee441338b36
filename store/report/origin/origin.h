/* From code to conversation: the turns behind a line or a commit. docs/blame.md has the rules.
 * These run git and read logs, so keep them off a thread that takes input. Release a report even after a failure. */
#pragma once

#include "store/git/checkout.h"
#include "store/query/sessions.h"

/* How it is known, from weakest to strongest. */
enum basis {
    BASIS_INFERRED,
    BASIS_RECORDED,
    BASIS_BOUND,
};

extern const char *const BASIS_NAMES[];

/* A person's turn. What a subagent did belongs to the turn that started it. */
struct origin {
    const char *session_id, *title, *source;
    int turn; /* NO_TURN in a session without turns */
    int64_t time_ms;
    const char *prompt;
    enum basis basis;
    struct strings files; /* of a commit: those that this turn changed */
    bool committed;       /* of a commit: this turn made it */
};

struct origins {
    struct origin *items;
    size_t count, capacity;
};

struct blame_line {
    int number; /* from 1 */
    const char *text;
    const char *commit; /* NULL if it is not committed */
    int origin;         /* an index into `origins`, or UNKNOWN where no agent is known to have written it */
};

struct blame_report {
    struct checkout checkout; /* its arena owns the report's text */
    const char *path;         /* relative to the checkout's root */
    LIST(struct blame_line) lines;
    struct origins origins; /* by their first line */
    const char *caveat;     /* what was left out, or NULL */
};

/* The lines from `first` to `last`; 0 is the file's start or its end. A relative path is below our own folder. */
bool blame_build(struct query *query, const char *path, int first, int last, struct blame_report *out,
                 struct error *err);
/* How many lines from `start` on have the same origin and commit. */
size_t blame_run_length(const struct blame_report *report, size_t start);
void blame_add_markdown(struct buf *out, const struct blame_report *report);
void blame_report_release(struct blame_report *report);

struct commit_report {
    struct checkout checkout; /* its arena owns the report's text */
    struct commit commit;     /* only `hash` where history knows the commit and git does not */
    struct origins origins;   /* strongest basis first, then in order of time */
    const char *caveat;       /* what was left out, or NULL */
};

/* `folder` is anywhere in the repository; NULL is our own. */
bool commit_build(struct query *query, const char *folder, const char *revision, struct commit_report *out,
                  struct error *err);
void commit_add_markdown(struct buf *out, const struct commit_report *report);
void commit_report_release(struct commit_report *report);

/* The mark, for journal_add_mark, by which a person says that the session is behind the commit (MARK_BOUND) or is not
 * (MARK_UNBOUND). The commit is looked for in `folder`, which may be NULL, and then in the session's own. */
bool binding_make(const struct session *session, const char *folder, const char *revision, enum mark_kind kind,
                  struct arena *arena, struct mark *out, struct error *err);
/* Adds to `out->marks` what the post-commit hook binds to HEAD of the worktree that holds `folder`. */
bool bindings_for_new_commit(struct query *query, const char *folder, struct history *out, struct error *err);

/* Keeps in the list only the sessions that changed files, none of which reached a commit. */
bool sessions_keep_unbound(struct query *query, struct session_list *list, struct error *err);
