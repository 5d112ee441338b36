/* What the cost views share: the totals above the chart, and a table of figures that fits any width. */
#pragma once

#include "store/report/cost/cost.h"
#include "ui/core/view.h"

struct cost_table {
    int label_cells;
    int bar_cells;                /* of a bar beside the label; may be 0 */
    int cells[COST_COLUMN_COUNT]; /* 0 for a column that is left out */
    bool long_headings;
    enum cost_column sorted_by; /* COST_COLUMN_COUNT for none */
    bool descending;
};

/* Sets the widths. Columns give way, the least useful first, until the label has `least_label` cells. */
void cost_table_fit(struct cost_table *table, const struct cost_row *total, enum cost_column first, int least_label,
                    int most_label, int width);
/* These two go after the label. */
void cost_table_add_headings(const struct cost_table *table, struct line *line);
/* The bar fills `share` of its room. */
void cost_table_add_figures(const struct cost_table *table, const struct cost_row *row, double share,
                            struct line *line);
/* Adds a heading in `cells`, with an arrow if the table is sorted by it. Negative cells align it right. */
void cost_table_add_heading(const struct cost_table *table, enum cost_column column, const char *heading, int cells,
                            struct line *line);

/* Each cuts what it draws on off the top of the area. */
void cost_draw_totals(const struct cost_row *total, struct rect *area);
/* The chart's share, which is empty on a small screen. */
struct rect cost_take_chart_area(struct rect *area);

struct short_text cost_format_tokens(double tokens);
void cost_open_session(struct view *view, const char *session_id);
