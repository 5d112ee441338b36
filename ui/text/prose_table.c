#include "ui/text/prose.h"

enum {
    GAP_CELLS = 3,
    NARROWEST_COLUMN = 6
};

/* The widest columns give way first. False if they would have to be too narrow to read. */
static bool fit_columns(const struct prose_table *table, int room, int widths[])
{
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % table->columns] = MAX(widths[i % table->columns], table->cells.items[i].line.cells);
    for (int most = room; most >= NARROWEST_COLUMN; most--) {
        int64_t total = -GAP_CELLS;
        for (size_t column = 0; column < table->columns; column++) {
            widths[column] = MIN(widths[column], most);
            total += widths[column] + GAP_CELLS;
        }
        if (total <= room)
            return true;
    }
    return false;
}

static void add_record(struct rows *rows, const struct prose_cell *cells, size_t columns, const int widths[],
                       const struct line *margin)
{
    struct rows *wrapped = xcalloc(columns, sizeof *wrapped);
    size_t height = 0;
    for (size_t column = 0; column < columns; column++) {
        rows_wrap_after(&wrapped[column], NULL, NULL, &cells[column].line, widths[column]);
        height = MAX(height, wrapped[column].count);
    }
    for (size_t y = 0; y < height; y++) {
        struct line *line = rows_add(rows);
        line_append(line, margin);
        for (size_t column = 0; column < columns; column++) {
            line_add(line, ROLE_BORDER, column ? " │ " : "");
            int end = line->cells + widths[column];
            if (y < wrapped[column].count) {
                const struct line *part = &wrapped[column].items[y].line;
                line_pad(line, cells[column].right ? end - part->cells : 0);
                line_append(line, part);
            }
            line_pad(line, end);
        }
    }
    for (size_t column = 0; column < columns; column++)
        rows_release(&wrapped[column]);
    free(wrapped);
}

static void add_grid(struct rows *rows, const struct prose_table *table, const int widths[], const struct line *margin)
{
    for (size_t first = 0; first + table->columns <= table->cells.count; first += table->columns) {
        add_record(rows, table->cells.items + first, table->columns, widths, margin);
        if (first)
            continue;
        struct line *rule = rows_add(rows);
        line_append(rule, margin);
        for (size_t column = 0; column < table->columns; column++) {
            line_add(rule, ROLE_BORDER, column ? "─┼─" : "");
            line_repeat(rule, ROLE_BORDER, "─", widths[column]);
        }
    }
}

/* For a narrow pane: each cell on a line, after its heading. */
static void add_list(struct rows *rows, const struct prose_table *table, const struct line *margin, int width)
{
    bool only_headings = table->cells.count <= table->columns;
    for (size_t i = only_headings ? 0 : table->columns; i < table->cells.count; i++) {
        if (i > table->columns && i % table->columns == 0)
            rows_add_gap(rows);
        struct line line = {0};
        if (!only_headings) {
            line_append(&line, &table->cells.items[i % table->columns].line);
            line_add(&line, ROLE_MUTED, ": ");
        }
        line_append(&line, &table->cells.items[i].line);
        rows_wrap_after(rows, margin, margin, &line, width);
        line_release(&line);
    }
}

void prose_add_table(struct rows *rows, struct prose_table *table, const struct line *margin, int width)
{
    int *widths = xcalloc(table->columns + 1, sizeof *widths);
    if (table->columns && fit_columns(table, width - margin->cells, widths))
        add_grid(rows, table, widths, margin);
    else if (table->columns)
        add_list(rows, table, margin, width);
    free(widths);
    LIST_EACH (struct prose_cell, cell, table->cells)
        line_release(&cell->line);
    LIST_RELEASE(table->cells);
}
