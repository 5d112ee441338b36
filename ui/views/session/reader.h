/* The pane that shows a session's turns. It holds only those near the cursor, so every session opens equally fast. */
#pragma once

#include "store/report/cost/cost.h"
#include "ui/core/view.h"
#include "ui/views/session/reader_page.h"

struct session_reader {
    struct view *view;
    struct pane pane;
    struct reader_page page; /* what is on screen */
    const struct session_cost *cost;

    char *session_id; /* what is to be */
    char *search;     /* the session list's */
    char *find;       /* within this session; it takes the place of `search` */
    enum goal goal;
    int turn, call, width;
    bool raw;
    bool follows;        /* the session has been seen running, so a cursor at its end stays there */
    bool may_have_grown; /* history changed since the page was read */
    struct folds folds;
};

void reader_init(struct session_reader *reader, struct view *view, const struct session_cost *cost);
/* `session_id` and `search` may be NULL, and `turn` NO_TURN. */
void reader_show(struct session_reader *reader, const char *session_id, int turn, const char *search);
/* After reader_show: unfolds this call of that turn, and goes to the line of it that matches best. */
void reader_show_call(struct session_reader *reader, int call);
void reader_reload(struct session_reader *reader);
/* After history changed. A cursor at the session's end goes on to its new end. */
void reader_catch_up(struct session_reader *reader);
/* Reads on when the cursor nears the edge of what is held, and lays out again when the width has changed. */
void reader_update(struct session_reader *reader);
/* With NULL, stops finding. */
void reader_find(struct session_reader *reader, const char *text);
/* The turn under the cursor. */
int reader_turn(const struct session_reader *reader);
/* The call under the cursor, or NULL. */
const struct call *reader_call(const struct session_reader *reader);
/* Jumps by turn and by match, which work whichever pane has the focus. */
bool reader_jump(struct session_reader *reader, enum action action);
/* What it does while it has the focus. */
bool reader_act(struct session_reader *reader, enum action action);
void reader_release(struct session_reader *reader);
