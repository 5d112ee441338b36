#include "ui/views/reports/cost_chart.h"

#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/reports/cost_table.h"
#include "ui/widgets/chart.h"

#include <math.h>
#include <stdio.h>

enum {
    LABEL_CELLS = 22
};

struct time_axis {
    enum cost_key unit;
    int64_t first_ms, last_ms; /* the starts of its first and last period */
    int64_t periods_per_bar;
};

/* Rounding absorbs days of 23 or 25 hours, and months of any length. */
static int64_t periods_between(enum cost_key unit, int64_t from_ms, int64_t to_ms)
{
    static const double DAYS[] = {[BY_DAY] = 1, [BY_WEEK] = 7, [BY_MONTH] = 365.25 / 12};
    return llround((double)(to_ms - from_ms) / (double)DAY_MS / DAYS[unit]);
}

static struct time_axis axis_of(const struct cost_report *report, struct rect area)
{
    struct time_axis axis = {.unit = report->by <= BY_MONTH ? report->by : BY_DAY};
    int64_t end_ms = report->until_ms ? MIN(report->until_ms - 1, time_now()) : time_now();
    axis.first_ms =
        cost_period_start(axis.unit, report->since_ms ? report->since_ms : report->days.items[0].start_ms, 0);
    axis.last_ms = MAX(cost_period_start(axis.unit, end_ms, 0), axis.first_ms);
    axis.periods_per_bar = periods_between(axis.unit, axis.first_ms, axis.last_ms) / (int64_t)chart_capacity(area) + 1;
    return axis;
}

static size_t bar_of(const struct time_axis *axis, int64_t day_ms)
{
    int64_t start_ms = axis->unit == BY_DAY ? day_ms : cost_period_start(axis->unit, day_ms, 0);
    return (size_t)(periods_between(axis->unit, axis->first_ms, start_ms) / axis->periods_per_bar);
}

static void name_axis(struct chart *chart, const struct time_axis *axis, bool priced, const struct cost_row *only)
{
    const char *date = axis->last_ms - axis->first_ms > 300 * DAY_MS ? "%d %b %Y" : "%d %b";
    if (axis->unit == BY_MONTH)
        date = "%b %Y";
    chart->first = time_local(axis->first_ms, date);
    chart->last = time_local(axis->last_ms, date);
    chart->format = priced ? number_dollars : cost_format_tokens;

    const char *unit = COST_KEY_NAMES[axis->unit];
    struct buf caption = {0};
    if (only) {
        text_add_clipped(&caption, only->label, LABEL_CELLS);
        buf_truncate(&caption, text_floor(buf_text(&caption), MIN(caption.length, LABEL_CELLS + 2)));
        buf_puts(&caption, ": ");
    }
    buf_printf(&caption, "%s per %s", priced ? "dollars" : "input",
               axis->periods_per_bar == 1 ? unit : number_of(axis->periods_per_bar, unit).text);
    snprintf(chart->caption.text, sizeof chart->caption.text, "%s", caption.data);
    buf_release(&caption);
}

/* Without a price for anything, it is of input tokens. */
void cost_chart_draw(const struct cost_report *report, const struct cost_row *selected, struct rect area)
{
    const struct cost_row *only = report->by > BY_MONTH ? selected : NULL;
    bool priced = cost_sum_basis(only ? &only->sum : &report->total.sum) != COST_UNKNOWN;
    struct time_axis axis = axis_of(report, area);
    struct chart chart = {0};
    name_axis(&chart, &axis, priced, only);
    for (size_t count = bar_of(&axis, axis.last_ms) + 1; count > 0; count--)
        LIST_ADD(chart.bars, (struct bar){0});

    int64_t day_ms = 0;
    size_t at = 0;
    LIST_EACH (const struct cost_trend, trend, report->trends) {
        if (only && trend->row_number != only->number)
            continue;
        if (trend->day_ms != day_ms)
            at = bar_of(&axis, trend->day_ms);
        day_ms = trend->day_ms;
        if (at >= chart.bars.count)
            continue;
        struct bar *bar = &chart.bars.items[at];
        bar->value += priced ? trend->usd : trend->input;
        bar->selected |= selected && trend->row_number == selected->number;
        if (priced && trend->unpriced)
            bar->mark = "+";
    }
    chart_draw(&chart, area);
}
