/* A query's answer as rows of aligned columns. Zeroed is none. */
#pragma once

#include "store/query/sql/sql_table.h"
#include "ui/text/rows.h"

enum {
    GRID_ROWS = 10000
};

struct grid {
    struct sql_table table;
    struct grid_column *columns;
    int session_column, turn_column; /* -1 where there is none */
    int64_t elapsed_us;
};

/* Runs the query, so it is for a job. Release `out` even after a failure. */
bool grid_fetch(struct query *query, const char *sql, enum sql_dialect dialect, struct grid *out, struct error *err);
/* Narrows the widest columns toward `width`, as far as they stay readable. */
void grid_fit(struct grid *grid, int width);
void grid_add_heading(const struct grid *grid, struct line *out);
/* A pane's format_row, with the grid as its context. */
void grid_format_row(void *context, size_t index, int width, struct row *out);
/* Every value of one row, whole, under its column's name. */
void grid_add_record(const struct grid *grid, size_t index, struct buf *out);
void grid_release(struct grid *grid);
