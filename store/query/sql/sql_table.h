/* The first rows of a query's answer, held in memory, and as a Markdown table within a budget. */
#pragma once

#include "store/query/sql/sql.h"

enum {
    SQL_TABLE_ROWS = 100,
    SQL_TABLE_CHARACTERS = 30000,
};

struct sql_cell {
    const char *text; /* valid UTF-8, but not clean; "NULL" for NULL */
    int type;         /* as in struct sql_value */
};

struct sql_table {
    struct arena arena;
    LIST(struct sql_cell) cells; /* the columns' names, then row after row */
    size_t column_count, row_count;
    bool more;        /* rows were left out */
    const char *note; /* advice on a query that ran, or NULL */
};

/* Runs the request, whose `most_rows` must be set and whose handlers are ignored. Of a cell it keeps more than a table
 * can show. Release `out` even after a failure. */
bool sql_table_fetch(const struct sql_request *request, struct sql_table *out, struct error *err);
/* Row 0 has the names. */
struct sql_cell sql_table_cell(const struct sql_table *table, size_t row, size_t column);
/* Adds at most SQL_TABLE_CHARACTERS of clean text, which ends with the count of rows and what was cut. The columns are
 * aligned if the table then fits in `width` cells. */
void sql_table_markdown(const struct sql_table *table, int width, struct buf *out);
void sql_table_release(struct sql_table *table);
