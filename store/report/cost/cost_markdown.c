#include "store/report/cost/cost.h"

#include "store/report/markdown.h"
#include "store/util/number.h"
#include "store/util/text.h"

enum {
    LABEL_CELLS = 40,
};

const char *const COST_KEY_HEADINGS[] = {"Day", "Week of", "Month", "Repository", "Branch",
                                         "PR",  "Model",   "Agent", "Session"};

static void add_clipped_cell(struct markdown_table *table, const char *text)
{
    struct buf cell = {0};
    text_add_clipped(&cell, text, LABEL_CELLS);
    markdown_table_add(table, buf_text(&cell));
    buf_release(&cell);
}

/* The headings if `row` is NULL. Returns how many cells that took. */
static size_t add_figures(struct markdown_table *table, const struct cost_row *row, const struct cost_row *total,
                          enum cost_column first)
{
    size_t before = table->cells.count;
    for (enum cost_column column = first; column < COST_COLUMN_COUNT; column++)
        if (cost_has_column(total, column))
            markdown_table_add(table, row ? cost_row_text(row, column).text : COST_COLUMN_HEADINGS[column]);
    return table->cells.count - before;
}

static void add_row(struct markdown_table *table, const struct cost_report *report, const struct cost_row *row)
{
    bool by_session = report->by == BY_SESSION;
    struct arena scratch = {0};
    if (by_session) {
        add_clipped_cell(table, row->label);
        markdown_table_add(table, row->key ? session_short_id(row->key, &scratch) : "");
    } else {
        markdown_table_add(table, arena_printf(&scratch, "%s%s", row->label, cost_row_suffix(row)));
    }
    add_figures(table, row, &report->total, by_session ? COLUMN_INPUT : COLUMN_SESSIONS);
    arena_release(&scratch);
}

static void add_table(const struct cost_report *report, size_t first, size_t count, struct buf *out)
{
    bool by_session = report->by == BY_SESSION;
    struct markdown_table table = {.text_columns = by_session ? 2 : 1};
    markdown_table_add(&table, COST_KEY_HEADINGS[report->by]);
    if (by_session)
        markdown_table_add(&table, "Id");
    table.column_count =
        table.text_columns + add_figures(&table, NULL, &report->total, by_session ? COLUMN_INPUT : COLUMN_SESSIONS);
    for (size_t i = first; i < first + count; i++)
        add_row(&table, report, &report->rows.items[i]);
    if (report->rows.count > 1)
        add_row(&table, report, &report->total);
    markdown_table_finish(&table, out);
}

static void add_scope(const struct cost_report *report, struct buf *out)
{
    buf_puts(out, *report->subject ? " for " : "");
    markdown_add_text(out, report->subject, SIZE_MAX);
    if (report->since_ms)
        buf_printf(out, " since %s", time_local(report->since_ms, "%Y-%m-%d %H:%M").text);
    if (report->until_ms)
        buf_printf(out, " until %s", time_local(report->until_ms, "%Y-%m-%d %H:%M").text);
}

size_t cost_first_shown(const struct cost_report *report, size_t most_rows)
{
    const struct cost_rows *rows = &report->rows;
    if (report->by > BY_MONTH || rows->count <= most_rows)
        return 0;
    for (size_t i = 1; i < rows->count; i++)
        if (rows->items[i].key && rows->items[i].start_ms < rows->items[i - 1].start_ms)
            return 0;
    return rows->count - most_rows;
}

void cost_add_markdown(const struct cost_report *report, const char *outlook, size_t most_rows, struct buf *out)
{
    size_t shown = MIN(most_rows, report->rows.count), left_out = report->rows.count - shown;
    buf_puts(out, report->rows.count ? "Cost" : "No usage is recorded");
    add_scope(report, out);
    if (report->rows.count) {
        buf_puts(out, ": ");
        cost_add_summary(&report->total.sum, out);
        buf_printf(out, ", in %s", number_of(report->total.sessions, "session").text);
    }
    buf_puts(out, ".\n");
    buf_puts(out, outlook);
    if (report->rows.count) {
        buf_putc(out, '\n');
        add_table(report, cost_first_shown(report, most_rows), shown, out);
    }
    if (left_out)
        buf_printf(out, "\nThe total includes %s not shown.\n", number_of((int64_t)left_out, "row").text);
    buf_puts(out, report->notes.count ? "\n" : "");
    LIST_EACH (const char *const, note, report->notes) {
        buf_puts(out, "- ");
        markdown_add_text(out, *note, SIZE_MAX);
        buf_putc(out, '\n');
    }
}

static void add_turn(struct markdown_table *table, const struct turn_cost *turn, int first_turn,
                     const struct cost_row *total)
{
    markdown_table_add(table, turn->turn == NO_TURN ? "" : number_grouped(turn->turn + first_turn).text);
    add_clipped_cell(table, turn->prompt);
    struct buf context = {0};
    if (turn->context >= 0)
        buf_puts(&context, number_short(turn->context).text);
    if (turn->compacted)
        buf_join(&context, ", ", "compacted");
    markdown_table_add(table, text_or(context.data, "-"));
    buf_release(&context);
    add_figures(table, &(struct cost_row){.sum = turn->sum}, total, COLUMN_INPUT);
}

void session_cost_add_markdown(const struct session_cost *cost, int first_turn, struct buf *out)
{
    buf_puts(out, "Cost of **");
    markdown_add_text(out, cost->session.title, SIZE_MAX);
    buf_puts(out, "**: ");
    cost_add_summary(&cost->total, out);
    buf_puts(out, ".\n");
    if (!cost->turns.count)
        return;
    struct cost_row total = {.sum = cost->total};
    struct markdown_table table = {.text_columns = 2};
    markdown_table_add(&table, "Turn");
    markdown_table_add(&table, "Prompt");
    markdown_table_add(&table, "Context");
    table.column_count = 3 + add_figures(&table, NULL, &total, COLUMN_INPUT);
    LIST_EACH (const struct turn_cost, turn, cost->turns)
        add_turn(&table, turn, first_turn, &total);
    buf_putc(out, '\n');
    markdown_table_finish(&table, out);
}
