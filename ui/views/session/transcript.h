/* A session's turns as rows. It touches neither the terminal nor the disk, so it runs off the input thread. */
#pragma once

#include "store/record/history.h"
#include "ui/text/rows.h"
#include "ui/widgets/folds.h"

/* The `kind` of a row's target. Its `text` is what copying takes. */
enum piece {
    PIECE_NONE,
    PIECE_ORIGIN, /* the session that this one was handed off from */
    PIECE_NOTE,
    PIECE_HEADING, /* of a turn; toggling it unfolds all in the turn */
    PIECE_PROMPT,
    PIECE_REPLY,
    PIECE_CODE,
    PIECE_OUTPUT, /* of the call whose number is its item */
    /* These fold. */
    PIECE_RUN, /* several calls in a row */
    PIECE_CALL,
    PIECE_THOUGHT,
    PIECE_CHECKPOINT,
};

struct transcript {
    const struct history *history;
    int first, end; /* turns */
    int width;
    bool raw; /* replies as they were written */
    const struct folds *folds;
    const struct pattern *pattern; /* may be NULL */
    /* Gives an unfolded call whole, with its touches; the arena and the rows may borrow from `out` until they end. With
     * NULL, the history's calls are shown as they are. */
    const struct history *(*load_call)(void *context, const struct call *call, struct error *err);
    void *context;
    struct arena *arena; /* takes the text that rows borrow from nowhere else */
    struct rows *rows;
    const int *shown_call; /* the number of one that starts out unfolded, or NULL */
    bool is_running;       /* its client runs, so the last turn's calls may still get a result */
};

uint64_t transcript_fold_key(enum piece piece, int item);
void transcript_lay_out(const struct transcript *transcript);
/* Adds the turns in which the pattern matches anything that can be shown, in order. */
void transcript_matching_turns(const struct history *history, const struct pattern *pattern, struct numbers *out);

/* ---- For transcript.c and transcript_calls.c. ---- */

bool transcript_is_open(const struct transcript *transcript, enum piece piece, int item, bool at_first);
bool transcript_matches(const struct pattern *pattern, const char *text);
bool transcript_call_matches(const struct pattern *pattern, const struct call *call);
/* Each line of the text after the margin. `style` may be TRANSCRIPT_DIFF. */
enum {
    TRANSCRIPT_DIFF = ROLE_COUNT
};
void transcript_add_text(const struct transcript *transcript, const char *margin, unsigned style, const char *text);
/* Under something that is folded: the lines of it that match. */
void transcript_add_excerpts(const struct transcript *transcript, const char *text);
void transcript_add_call(const struct transcript *transcript, const struct call *call);
/* A call as plain text, for a pager. */
void transcript_call_text(const struct history *whole, struct buf *out);
