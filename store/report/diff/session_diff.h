/* All that a session and its subagents changed, file by file. */
#pragma once

#include "store/query/query.h"
#include "store/report/diff/patch.h"

enum file_fate {
    FATE_MODIFIED,
    FATE_CREATED,
    FATE_DELETED,
    FATE_TEMPORARY, /* created and deleted */
};
extern const char *const FILE_FATE_NAMES[];

struct file_diff {
    const char *path;
    const char *name; /* relative to the repository, where it is in it */
    enum file_fate fate;
    int turn; /* of its first change */
    /* To be applied in order. There is one where all its edits could be joined. */
    LIST(struct patch) patches;
    int64_t added, removed; /* summed over the patches; UNKNOWN if no edit's lines are known */
    int edits;              /* by the agent's own tools… */
    int unrecorded_edits;   /* …and those of them whose lines the log does not hold */
    bool by_shell;          /* a command seems to have changed it */
    bool by_commit;         /* known only from a commit that the session made */
};

struct session_diff {
    struct history outline;       /* the session, and the start of each prompt. Its arena owns all text */
    LIST(struct file_diff) files; /* in the order in which they were first changed */
    int64_t added, removed;
    struct strings notices; /* logs that could not be read */
};

/* `only`, which may be NULL, is a file or folder: a path from our folder, or from the repository, or the end of one.
 * Release `out` even after a failure. */
bool session_diff_build(struct query *query, const char *session_id, const char *only, struct session_diff *out,
                        struct error *err);
void session_diff_release(struct session_diff *diff);

/* ---- diff_text.c ---- */

/* Takes a unified diff line by line, each with its line break, so that it can be coloured. */
enum diff_line_kind {
    DIFF_REMARK,
    DIFF_FILE_HEADING,
    DIFF_HUNK_HEADING,
    DIFF_CONTEXT,
    DIFF_ADDED,
    DIFF_REMOVED,
};

struct diff_sink {
    void (*take)(void *context, enum diff_line_kind kind, const char *line);
    void *context;
};

/* One that adds to the buffer. */
struct diff_sink diff_sink_into(struct buf *out);
void session_diff_write(const struct session_diff *diff, struct diff_sink sink);
void file_diff_write(const struct session_diff *diff, const struct file_diff *file, struct diff_sink sink);
void hunk_write(const struct session_diff *diff, const struct patch *patch, const struct hunk *hunk,
                struct diff_sink sink);

/* "turn 2: Round the total", or "turns 1, 4: " and the last one's prompt. Returns that turn, or NO_TURN. */
int hunk_add_origin(struct buf *out, const struct session_diff *diff, const struct patch *patch,
                    const struct hunk *hunk);
/* What its hunks do not say, such as "through the shell (inferred), lines not known". May add nothing. */
void file_diff_add_remark(struct buf *out, const struct file_diff *file);
/* "3 files changed, 12 lines added, 4 removed", and for how many files that is not all. */
void session_diff_add_summary(struct buf *out, const struct session_diff *diff);
/* Whether its hunks are all that happened to it, as far as anything says. */
bool file_diff_is_complete(const struct file_diff *file);
