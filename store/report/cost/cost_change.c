#include "store/report/cost/cost_change.h"

#include "store/util/number.h"

#include <math.h>
#include <stdio.h>

struct window {
    int64_t since_ms, until_ms;
    struct short_text name;
};

/* How many days, weeks or months from the window's start it takes to cover it. */
static int count_periods(enum cost_key unit, const struct window *window)
{
    int64_t longest_ms = unit == BY_MONTH ? 32 * DAY_MS : (unit == BY_WEEK ? 7 : 1) * DAY_MS + HOUR_MS;
    int count = (int)MAX((window->until_ms - window->since_ms) / longest_ms, 1);
    while (cost_period_start(unit, window->since_ms, count) < window->until_ms)
        count++;
    return count;
}

static struct short_text name_of(const struct window *before, enum cost_key unit, int count)
{
    static const char *const NOUNS[] = {[BY_DAY] = "day", [BY_WEEK] = "week", [BY_MONTH] = "month"};
    struct short_text name;
    bool is_whole = before->until_ms == cost_period_start(unit, before->since_ms, count);
    if (count > 1)
        snprintf(name.text, sizeof name.text, "the %.24s before", number_of(count, NOUNS[unit]).text);
    else if (unit == BY_MONTH && is_whole)
        name = time_local(before->since_ms, "%B");
    else if (unit == BY_MONTH)
        snprintf(name.text, sizeof name.text, "as much of %.20s", time_local(before->since_ms, "%B").text);
    else
        snprintf(name.text, sizeof name.text, "%sthe %s before", is_whole ? "" : "as much of ", NOUNS[unit]);
    return name;
}

/* Like is compared with like. A window that starts with a month, a week or a day moves back by as many of those as it
 * touches, and keeps its unfinished end: this month until the 25th is held against last month until the 25th, not
 * against all of it. Any other window moves back by its own length. */
static struct window window_before(const struct window *window, enum cost_key by)
{
    int64_t length_ms = window->until_ms - window->since_ms;
    if (window->since_ms != time_local_day(window->since_ms, 0))
        return (struct window){window->since_ms - length_ms, window->since_ms, {"the period before"}};

    enum cost_key unit = BY_DAY;
    if (window->since_ms == time_local_month(window->since_ms, 0) && length_ms > DAY_MS)
        unit = BY_MONTH;
    else if (window->since_ms == time_local_week(window->since_ms, 0) &&
             (by == BY_WEEK || (length_ms > DAY_MS && count_periods(BY_WEEK, window) == 1)))
        unit = BY_WEEK;
    int count = count_periods(unit, window);
    struct window before = {.since_ms = cost_period_start(unit, window->since_ms, -count),
                            .until_ms = window->since_ms};
    if (window->until_ms < cost_period_start(unit, window->since_ms, count)) {
        int64_t into_last_ms = window->until_ms - cost_period_start(unit, window->since_ms, count - 1);
        before.until_ms = MIN(cost_period_start(unit, window->since_ms, -1) + into_last_ms, window->since_ms);
    }
    before.name = name_of(&before, unit, count);
    return before;
}

static double dollars_of(const struct cost_sum *sum)
{
    return cost_row_value(&(struct cost_row){.sum = *sum}, COLUMN_COST);
}

bool cost_change_read(struct query *query, const struct cost_request *request, const struct cost_sum *total,
                      int64_t now_ms, struct cost_change *out, struct error *err)
{
    *out = (struct cost_change){.before = COST_SUM_EMPTY, .factor = NAN};
    const struct filter *filter = &request->filter;
    struct window window = {.since_ms = filter->since_ms,
                            .until_ms = filter->until_ms ? MIN(filter->until_ms, now_ms) : now_ms};
    if (!window.since_ms || window.until_ms <= window.since_ms || request->within || isnan(dollars_of(total)))
        return true;
    struct window before = window_before(&window, request->by);
    if (before.since_ms <= 0)
        return true;

    struct cost_request earlier = {.filter = *filter};
    earlier.filter.since_ms = before.since_ms;
    earlier.filter.until_ms = before.until_ms;
    struct cost_report report;
    bool ok = cost_build(query, &earlier, &report, err);
    if (ok) {
        out->period = before.name;
        out->before = report.total.sum;
        if (dollars_of(&out->before) > 0)
            out->factor = dollars_of(total) / dollars_of(&out->before);
    }
    cost_report_release(&report);
    return ok;
}

static void add_factor(double factor, struct buf *out)
{
    if (factor >= 10)
        buf_printf(out, "%s times the", number_grouped(llround(fmin(factor, 1e9))).text);
    else if (fabs(factor - 1) < 0.005)
        buf_puts(out, "The same as");
    else
        buf_printf(out, "%s %.0f%% from", factor > 1 ? "Up" : "Down", 100 * fabs(factor - 1));
}

void cost_change_add_text(const struct cost_change *change, struct buf *out)
{
    if (!*change->period.text)
        return;
    if (isnan(change->factor)) {
        buf_printf(out, "%s in %s", change->before.unpriced ? "No known cost" : "Nothing recorded",
                   change->period.text);
        return;
    }
    add_factor(change->factor, out);
    buf_printf(out, " %s in %s", cost_sum_text(&change->before).text, change->period.text);
}
