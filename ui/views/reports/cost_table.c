#include "ui/views/reports/cost_table.h"

#include "store/util/number.h"
#include "ui/widgets/chart.h"

#include <math.h>
#include <string.h>

enum {
    WIDE = 110, /* cells from which headings are spelled out */
    NARROWEST_BAR = 8,
};

static const char *const SHORT_HEADINGS[COST_COLUMN_COUNT] = {[COLUMN_SESSIONS] = "Sess",
                                                              [COLUMN_CACHE_READ] = "Read",
                                                              [COLUMN_CACHE_WRITE] = "Write",
                                                              [COLUMN_PREMIUM] = "Prem"};

static const enum cost_column LEAST_USEFUL_FIRST[] = {COLUMN_PREMIUM,  COLUMN_CREDITS,     COLUMN_SESSIONS,
                                                      COLUMN_RATIO,    COLUMN_CACHE_WRITE, COLUMN_CACHE_READ,
                                                      COLUMN_HIT_RATE, COLUMN_OUTPUT,      COLUMN_INPUT};

static const char *heading_of(const struct cost_table *table, enum cost_column column)
{
    return !table->long_headings && SHORT_HEADINGS[column] ? SHORT_HEADINGS[column] : COST_COLUMN_HEADINGS[column];
}

static int cells_for(const struct cost_table *table, const struct cost_row *total, enum cost_column column)
{
    int figure = MAX((int)strlen(cost_row_text(total, column).text), column == COLUMN_COST       ? 8
                                                                     : column == COLUMN_HIT_RATE ? 4
                                                                                                 : 5);
    return MAX(figure, (int)strlen(heading_of(table, column))) + (table->long_headings ? 3 : 2);
}

void cost_table_fit(struct cost_table *table, const struct cost_row *total, enum cost_column first, int least_label,
                    int most_label, int width)
{
    table->long_headings = width >= WIDE;
    int room = width;
    for (enum cost_column column = COLUMN_SESSIONS; column < COST_COLUMN_COUNT; column++) {
        table->cells[column] = column >= first && cost_has_column(total, column) ? cells_for(table, total, column) : 0;
        room -= table->cells[column];
    }
    for (size_t i = 0; i < COUNT_OF(LEAST_USEFUL_FIRST) && room < least_label; i++)
        if (LEAST_USEFUL_FIRST[i] != table->sorted_by) {
            room += table->cells[LEAST_USEFUL_FIRST[i]];
            table->cells[LEAST_USEFUL_FIRST[i]] = 0;
        }
    table->bar_cells = room - most_label >= NARROWEST_BAR ? room - most_label : 0;
    table->label_cells = MAX(room - table->bar_cells, 1);
}

void cost_table_add_heading(const struct cost_table *table, enum cost_column column, const char *heading, int cells,
                            struct line *line)
{
    bool sorted = column == table->sorted_by;
    const char *arrow = !sorted ? "" : table->descending ? "↓" : "↑";
    char *text = cells < 0 ? xformat("%s%s", arrow, heading) : xformat("%s %s", heading, arrow);
    line_add_column(line, sorted ? ROLE_HEADING : ROLE_TITLE, text, cells);
    free(text);
}

void cost_table_add_headings(const struct cost_table *table, struct line *line)
{
    line_pad(line, table->label_cells + table->bar_cells);
    for (enum cost_column column = COLUMN_SESSIONS; column < COST_COLUMN_COUNT; column++)
        if (table->cells[column])
            cost_table_add_heading(table, column, heading_of(table, column), -table->cells[column], line);
}

void cost_table_add_figures(const struct cost_table *table, const struct cost_row *row, double share, struct line *line)
{
    line_add_bar(line, ROLE_CHART, share, table->bar_cells);
    line_pad(line, table->label_cells + table->bar_cells);
    for (enum cost_column column = COLUMN_SESSIONS; column < COST_COLUMN_COUNT; column++) {
        unsigned style = isnan(cost_row_value(row, column)) ? ROLE_MUTED
                         : column == COLUMN_COST            ? ROLE_COST
                                                            : ROLE_TEXT;
        if (table->cells[column])
            line_add_column(line, style, cost_row_text(row, column).text, -table->cells[column]);
    }
}

static void add_figure(struct line *line, const char *figure, const char *noun)
{
    line_add_fact(line, ROLE_TEXT, figure);
    line_printf(line, ROLE_MUTED, " %s", noun);
}

static void add_column_figure(struct line *line, const struct cost_row *total, enum cost_column column,
                              const char *noun)
{
    if (cost_has_column(total, column) && !isnan(cost_row_value(total, column)))
        add_figure(line, cost_row_text(total, column).text, noun);
}

void cost_draw_totals(const struct cost_row *total, struct rect *area)
{
    const struct cost_sum *sum = &total->sum;
    struct line money = {0}, tokens = {0};
    enum cost_basis basis = cost_sum_basis(sum);
    line_add(&money, ROLE_COST | STYLE_BOLD, basis == COST_UNKNOWN ? "Cost unknown" : cost_sum_text(sum).text);
    if (sum->billed && sum->estimated) {
        add_figure(&money, number_dollars(sum->billed_usd).text, "billed");
        add_figure(&money, number_dollars(sum->estimated_usd).text, "estimated");
    } else if (basis != COST_UNKNOWN) {
        line_printf(&money, ROLE_MUTED, " %s", COST_BASIS_NAMES[basis]);
    }

    add_column_figure(&money, total, COLUMN_CREDITS, "credits");
    add_column_figure(&money, total, COLUMN_PREMIUM, "premium requests");
    struct short_text gap = cost_sum_gap(sum);
    line_add_fact(money.cells + 3 + (int)strlen(gap.text) <= area->width - 2 ? &money : &tokens, ROLE_WARNING,
                  gap.text);
    if (total->sessions)
        add_figure(&tokens, number_grouped(total->sessions).text, total->sessions == 1 ? "session" : "sessions");
    add_column_figure(&tokens, total, COLUMN_INPUT, "in");
    add_column_figure(&tokens, total, COLUMN_OUTPUT, "out");
    add_column_figure(&tokens, total, COLUMN_HIT_RATE, "from cache");
    if (tokens.cells + 20 <= area->width - 2)
        add_column_figure(&tokens, total, COLUMN_RATIO, "in to out");
    struct rect top = rect_inset(rect_take_top(area, area->height >= 8 ? 2 : 1), 1, 0);
    line_clip(&money, top.width);
    line_clip(&tokens, top.width);
    canvas_put(top, 0, &money);
    canvas_put(top, 1, &tokens);
}

struct rect cost_take_chart_area(struct rect *area)
{
    int height = MIN(area->height * 2 / 5, 14), gap = area->height >= 24;
    if (height < CHART_LEAST_HEIGHT || area->width < 30)
        return (struct rect){0};
    return rect_inset(rect_take_top(area, height + gap), 1, gap);
}

struct short_text cost_format_tokens(double tokens)
{
    return number_short(llround(fmin(tokens, 9e18)));
}
