/* The steps of the standup: what each session did, those gathered into pieces of work, and the verdict on each. */
#pragma once

#include "store/git/default_branch.h"
#include "store/query/family.h"
#include "store/report/standup/standup.h"
#include "store/util/map.h"
#include "store/util/timestamp.h"

struct event {
    const char *name; /* a path, a hash or a pull request's number */
    int64_t time_ms;
    struct standup_place place;
    const char *title, *branch; /* a commit's or pull request's, where the log has them */
};

struct edit {
    struct event event; /* its path is relative to the repository */
    bool outside;       /* the file is not in the repository, and only its name is given */
    bool inferred;
    bool from_commit; /* it is known only from a commit, so when it was made is not */
};

struct pr_event {
    struct event event;
    const char *url;
    bool in_window;
};

/* A pull request, its own or not, that a session's log shows as merged. */
struct logged_merge {
    const char *number, *url;
    int64_t time_ms;
    struct standup_place place;
};

struct issue_event {
    struct standup_issue issue;
    bool made; /* in the window */
};

enum title_origin {
    TITLE_FROM_PROMPT,
    TITLE_BY_CLIENT,
    TITLE_BY_USER,
};

/* What a session and its subagents did in the window. */
struct work {
    const struct session *session;
    const char *id;     /* its id again, to outlive it */
    const char *branch; /* the session's, else that of its last commit; may be NULL */
    enum title_origin title_origin;
    int first_turn;
    int64_t last_start_ms, last_ms; /* of its last turn in the window */
    struct ending ending;           /* by all but its tests */
    enum test_result tests;
    struct event test_run; /* the last; its name is the command */
    LIST(struct edit) edits;
    LIST(struct event) commits;
    LIST(struct pr_event) prs; /* that it made, at any time */
    LIST(struct logged_merge) merges;
    LIST(struct issue_event) issues;
};

/* `out->session` stays NULL if no turn was in the window. Release `out` even after a failure. */
bool work_read(struct query *query, const struct family *family, const struct standup_request *request,
               const struct roll_call *roll, struct arena *arena, struct work *out, struct error *err);
void work_release(struct work *work);

/* An item of the report, with the facts that its verdict rests on. */
struct standup_piece {
    struct standup_item item;
    LIST(const struct work *) works; /* newest first */
    const char *default_branch;      /* its name, if git told */
    const char *folder;              /* a checkout on this machine, or NULL */
    bool on_own_branch;
    int64_t edited_files, opened_issues;
    const char *first_subject;       /* of its commits in the window */
    const struct event *last_edit;   /* inside the repository */
    const struct event *last_commit; /* the newest in the window */
    const struct work *last_tested;
    enum landing edit_landing, commit_landing;
};

static inline bool piece_has_later_edits(const struct standup_piece *piece)
{
    return piece->last_edit && (!piece->last_commit || piece->last_edit->time_ms > piece->last_commit->time_ms);
}

/* Fills in all that follows from the works alone. */
void piece_summarize(struct standup_piece *piece);

/* Where the state of a pull request comes from. */
struct pr_evidence {
    struct pr_cache *cache;
    struct map merge_by_pr;
    LIST(const struct logged_merge *) merges;
};

/* What one session saw holds for all. The work must outlive the evidence. */
void pr_evidence_add(struct pr_evidence *evidence, const struct work *work, struct arena *arena);
/* Closes the cache too. */
void pr_evidence_release(struct pr_evidence *evidence);
/* From the evidence as it is now. */
void piece_find_prs(struct standup_piece *piece, struct pr_evidence *evidence, struct arena *arena);
/* These two go by its pull requests. */
void piece_choose_title(struct standup_piece *piece, struct arena *arena);
void piece_find_issues(struct standup_piece *piece, struct arena *arena);
/* How one of its sessions ended, counting failed tests only where no other has run them since. */
struct ending piece_ending(const struct standup_piece *piece, const struct work *work, struct arena *arena);
/* Sets done, status, reason and evidence. */
void piece_judge(struct standup_piece *piece, struct arena *arena);
