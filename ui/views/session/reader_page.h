/* The part of a session around one turn, read and laid out off the input thread. */
#pragma once

#include "store/query/query.h"
#include "ui/views/session/transcript.h"

/* Where the cursor goes when a page arrives. */
enum goal {
    GOAL_KEEP,
    GOAL_TURN,
    GOAL_MATCH,          /* the first in that turn */
    GOAL_NEXT_MATCH,     /* in that turn or a later one, round the end */
    GOAL_PREVIOUS_MATCH, /* in that turn or an earlier one */
    GOAL_END,
};

struct reader_page {
    /* What is asked for. It owns these. */
    char *session_id;
    char *sought;   /* text to highlight, or NULL */
    bool seeks_all; /* in tool output too, which takes the agent's own log */
    enum goal goal;
    int turn, radius, width;
    int call; /* with the match in its output or code, so that it is unfolded; else NO_CALL */
    bool raw, is_running;
    struct folds folds;

    int first, end; /* the turns that it holds */
    bool no_match;
    struct rows rows;
    struct history history;
    struct arena arena;
    LIST(struct history *) calls;
};

bool reader_page_read(struct reader_page *page, struct query *query, struct error *err);
void reader_page_release(struct reader_page *page);
