#include "ui/views/sql/sql_grid.h"

#include "store/query/sessions.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>
#include <strings.h>

#define COLUMN_GAP "  "

enum {
    WIDEST_COLUMN = 240,
    NARROWEST_CUT = 24, /* a time still fits */
    CUT_WHEN_SCROLLING = 40,
    SHORT_ID = 10, /* enough to tell sessions apart, and for `session_id` above it */
};

struct grid_column {
    int wanted, width; /* cells */
    bool has_text;     /* else it is aligned right */
};

static bool is_number(struct sql_cell cell)
{
    return cell.type == SQLITE_INTEGER || cell.type == SQLITE_FLOAT;
}

static void measure(struct grid *grid)
{
    const struct sql_table *table = &grid->table;
    grid->columns = xcalloc(table->column_count, sizeof *grid->columns);
    struct buf scratch = {0};
    for (size_t i = 0; i < table->cells.count; i++) {
        struct grid_column *column = &grid->columns[i % table->column_count];
        struct sql_cell cell = table->cells.items[i];
        buf_truncate(&scratch, 0);
        int cells = column->wanted < WIDEST_COLUMN ? text_add_clipped(&scratch, cell.text, WIDEST_COLUMN) : 0;
        column->wanted = MAX(column->wanted, MAX(cells, 1));
        column->has_text |= i >= table->column_count && !is_number(cell) && cell.type != SQLITE_NULL;
    }
    buf_release(&scratch);
}

static int column_named(const struct sql_table *table, const char *name)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (strcasecmp(sql_table_cell(table, 0, column).text, name) == 0)
            return (int)column;
    return -1;
}

/* By its first value, since a query may call the column anything. */
static int column_of_session_ids(struct query *query, struct sql_table *table)
{
    for (size_t column = 0; column < table->column_count; column++) {
        size_t row = 1;
        while (row <= table->row_count && sql_table_cell(table, row, column).type != SQLITE_TEXT)
            row++;
        struct session session;
        const char *text = row <= table->row_count ? sql_table_cell(table, row, column).text : NULL;
        if (text && query_find_session(query, text, &table->arena, &session, NULL) && text_equal(session.id, text))
            return (int)column;
    }
    return -1;
}

bool grid_fetch(struct query *query, const char *sql, enum sql_dialect dialect, struct grid *out, struct error *err)
{
    struct sql_request request = {
        .text = sql, .dialect = dialect, .most_rows = GRID_ROWS, .cancel = query_cancel_flag(query)};
    int64_t started_us = time_monotonic_us();
    if (!sql_table_fetch(&request, &out->table, err))
        return false;
    out->elapsed_us = time_monotonic_us() - started_us;
    measure(out);
    out->turn_column = column_named(&out->table, "turn_index");
    out->session_column = column_named(&out->table, "session_id");
    if (out->session_column < 0)
        out->session_column = column_of_session_ids(query, &out->table);
    return true;
}

static int limit_columns(struct grid *grid, int widest)
{
    int total = -(int)strlen(COLUMN_GAP);
    for (struct grid_column *column = grid->columns; column < grid->columns + grid->table.column_count; column++) {
        bool short_id = widest < WIDEST_COLUMN && column - grid->columns == grid->session_column;
        column->width = MIN(column->wanted, short_id ? SHORT_ID : widest);
        total += column->width + (int)strlen(COLUMN_GAP);
    }
    return total;
}

void grid_fit(struct grid *grid, int width)
{
    int widest = WIDEST_COLUMN;
    while (widest >= NARROWEST_CUT && limit_columns(grid, widest) > width)
        widest--;
    if (widest < NARROWEST_CUT)
        limit_columns(grid, CUT_WHEN_SCROLLING);
}

static void add_cells(const struct grid *grid, size_t row, struct line *out)
{
    for (size_t at = 0; at < grid->table.column_count; at++) {
        struct sql_cell cell = sql_table_cell(&grid->table, row, at);
        const struct grid_column *column = &grid->columns[at];
        unsigned style = !row                              ? ROLE_HEADING
                         : cell.type == SQLITE_NULL        ? ROLE_MUTED
                         : (int)at == grid->session_column ? ROLE_ACCENT
                                                           : ROLE_TEXT;
        line_add(out, ROLE_TEXT, at ? COLUMN_GAP : "");
        line_add_column(out, style, cell.text,
                        column->has_text || !grid->table.row_count ? column->width : -column->width);
    }
}

void grid_add_heading(const struct grid *grid, struct line *out)
{
    add_cells(grid, 0, out);
}

void grid_format_row(void *context, size_t index, int width, struct row *out)
{
    (void)width;
    const struct grid *grid = context;
    add_cells(grid, index + 1, &out->line);
    if (grid->session_column < 0)
        return;
    struct sql_cell id = sql_table_cell(&grid->table, index + 1, (size_t)grid->session_column);
    int64_t turn;
    bool has_turn = grid->turn_column >= 0 &&
                    text_to_int(sql_table_cell(&grid->table, index + 1, (size_t)grid->turn_column).text, &turn) &&
                    turn >= 0 && turn < RECORD_NUMBER_LIMIT;
    out->target.session_id = id.type == SQLITE_TEXT ? id.text : NULL;
    out->target.turn = has_turn ? (int)turn : NO_TURN;
}

void grid_add_record(const struct grid *grid, size_t index, struct buf *out)
{
    for (size_t column = 0; column < grid->table.column_count; column++)
        buf_printf(out, "%s: %s\n", sql_table_cell(&grid->table, 0, column).text,
                   sql_table_cell(&grid->table, index + 1, column).text);
}

void grid_release(struct grid *grid)
{
    sql_table_release(&grid->table);
    free(grid->columns);
    *grid = (struct grid){0};
}
