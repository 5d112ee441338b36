/* Puts history's text into Markdown so that it stays text: no markup, HTML, control character or link of its own.
 * Every function takes NULL as "". */
#pragma once

#include "store/util/buf.h"

/* On one line, cut after `limit` characters (SIZE_MAX for all). Safe at a line's start, inside **bold** and in a table
 * cell. Only what could be markup is escaped, so that it also reads well where nothing renders it. */
void markdown_add_text(struct buf *out, const char *text, size_t limit);
/* A code span on one line. In a table use markdown_add_text, since `|` ends a cell even inside a span. */
void markdown_add_code(struct buf *out, const char *text, size_t limit);
/* A link if the URL is http(s), else only the label. */
void markdown_add_link(struct buf *out, const char *label, const char *url);
/* A block quote that keeps the text's lines, each after `indent`. It ends with a line end. */
void markdown_add_quote(struct buf *out, const char *indent, const char *text);
/* A fenced block that the text cannot close, each line after `indent`. It ends with a line end. */
void markdown_add_fenced(struct buf *out, const char *indent, const char *language, const char *text);

/* A table whose columns line up in a terminal. Add `column_count` headings, then the cells row by row. */
struct markdown_table {
    size_t column_count;
    size_t text_columns; /* the first so many are aligned left, and the rest right */
    LIST(char *) cells;
};

void markdown_table_add(struct markdown_table *table, const char *text); /* escapes it */
/* Adds the table to `out` and releases it. */
void markdown_table_finish(struct markdown_table *table, struct buf *out);
