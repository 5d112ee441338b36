/* The lines of a pane, each with what it leads to. Any thread may build them. Zeroed is empty. */
#pragma once

#include "ui/text/line.h"

/* What a row stands for. Its text is borrowed, and must live as long as the row. */
struct target {
    const char *session_id; /* if set, Enter opens this session at `turn`, which may be NO_TURN */
    int turn;
    int kind, item;   /* the view's own */
    const char *text; /* the view's own */
};

enum row_rest {
    REST_HERE,  /* the cursor can rest on it */
    REST_NEVER, /* a gap or a heading */
    REST_ABOVE, /* it goes on from the row above, and is selected with that */
};

struct row {
    struct line line;
    struct target target;
    enum row_rest rest;
};

struct rows {
    struct row *items;
    size_t count, capacity;
    /* Given to each row that is added: set them, then add. */
    struct target target;
    enum row_rest rest;
};

/* Adds a row, and returns its line to be filled in before the next is added. */
struct line *rows_add(struct rows *rows);
/* An empty row that the cursor skips. Not added at the top or after another. */
void rows_add_gap(struct rows *rows);
/* A gap, and a heading that the cursor skips too. */
void rows_add_heading(struct rows *rows, const char *text);
/* Wraps `text` at words within `width`, after `first` on its first row and `rest` on the others. Both may be NULL. */
void rows_wrap_after(struct rows *rows, const struct line *first, const struct line *rest, const struct line *text,
                     int width);
/* Wraps it as one item for the cursor, with rows after the first indented by `hang` cells, and releases it. */
void rows_wrap(struct rows *rows, struct line *text, int hang, int width);
/* Each line of the text, indented and wrapped. */
void rows_add_text(struct rows *rows, unsigned style, const char *text, int indent, int width);
/* How a line of a unified diff is coloured. */
enum role role_of_diff_line(const char *line);
void rows_release(struct rows *rows);
