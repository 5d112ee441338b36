/* Markdown as rows: headings, lists, quotes, tables and code, wrapped by display width. */
#pragma once

#include "ui/text/rows.h"

struct prose_options {
    int width, indent;
    const struct pattern *pattern; /* highlighted; may be NULL */
    /* The rows of a code block get this kind, and the code as their text, which the arena owns. */
    int code_kind;
    struct arena *arena;
};

/* Each block raises the `item` of the rows' target, so that a place in the text can be found again at another width. */
void prose_add_markdown(struct rows *rows, const char *markdown, size_t length, const struct prose_options *options);

struct prose_cell {
    struct line line;
    bool right; /* aligned */
};

/* Cells row by row, the headings first. */
struct prose_table {
    LIST(struct prose_cell) cells;
    size_t columns;
};

/* Draws it within `width`, after `margin` on every row, and releases it. */
void prose_add_table(struct rows *rows, struct prose_table *table, const struct line *margin, int width);
