/* A scrolling list of rows with a cursor. Zeroed is empty. */
#pragma once

#include "ui/core/actions.h"
#include "ui/terminal/canvas.h"
#include "ui/text/rows.h"

struct pane {
    struct rows rows;
    /* For long lists: when set, there are `count` rows, made one at a time as they are needed, and `rows` is unused. */
    void (*format_row)(void *context, size_t index, int width, struct row *out);
    void *context;
    size_t count;
    size_t unread_above, unread_below; /* rows that are not held, for the scroll bar */

    bool prose; /* the cursor is a mark in the margin, and not a bar across the text */
    bool aside; /* it shows no cursor unless it has the focus */
    bool wide;  /* rows may be wider than the pane, which then scrolls sideways */

    size_t cursor, top;
    int left;         /* cells scrolled sideways */
    struct rect area; /* where it was last drawn, with a cell of margin on each side */
};

size_t pane_count(const struct pane *pane);
/* The cells that a row has. */
int pane_width(const struct pane *pane);
/* Of the row under the cursor; zeroed if there is none. */
struct target pane_target(const struct pane *pane);
/* Puts the cursor on or near the row, and scrolls no more than it takes to show it. */
void pane_select(struct pane *pane, size_t index);
/* The same, with `above` rows showing over it. */
void pane_reveal(struct pane *pane, size_t index, int above);
/* Follows a movement action. False if the action is none. */
bool pane_move(struct pane *pane, enum action action);
/* Scrolls by rows, and takes the cursor along if it would leave the screen. */
void pane_scroll(struct pane *pane, int distance);
/* Moves to the next row that matches, in direction 1 or -1 and round the end. */
bool pane_find(struct pane *pane, const struct pattern *pattern, int direction);
/* In its area. `found`, which may be NULL, is highlighted. */
void pane_draw(struct pane *pane, bool focused, const struct pattern *found);
void pane_release(struct pane *pane);
