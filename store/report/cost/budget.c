#include "store/report/cost/budget.h"

#include "store/util/number.h"
#include "store/util/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_BUDGET 1e12

static const char *const KEYS[BUDGET_UNIT_COUNT] = {"dollars", "credits"};

/* Also as people write it: $1,500. A comma that does not stand before three digits may be a decimal one, and is
 * refused.
 */
static bool read_limit(const struct settings *settings, const char *key, double *out, struct error *err)
{
    const struct config_entry *entry = config_find(settings, "budget", key);
    if (!entry)
        return true;
    struct buf digits = {0};
    for (const char *at = entry->value + (*entry->value == '$'); *at; at++)
        if (*at != ',' || strspn(at + 1, "0123456789") != 3)
            buf_putc(&digits, *at);
    char *end;
    *out = strtod(buf_text(&digits), &end);
    bool ok = !*end && *out >= 0.01 && *out <= MOST_BUDGET;
    buf_release(&digits);
    return ok || config_error(settings, entry->line, err, "%s is a number above 0, not '%s'", key, entry->value);
}

/* A month's first hours count as a whole day, or one morning would promise a fortune. */
static double month_factor(int64_t now_ms)
{
    int64_t start_ms = time_local_month(now_ms, 0);
    return (double)(time_local_month(now_ms, 1) - start_ms) / (double)MAX(now_ms - start_ms, DAY_MS);
}

static void fill_in(struct budget *budget, const struct cost_row *month, int64_t now_ms)
{
    bool in_dollars = budget->unit == BUDGET_DOLLARS;
    budget->used = fmax(cost_row_value(month, in_dollars ? COLUMN_COST : COLUMN_CREDITS), 0);
    budget->heading_for = budget->used * month_factor(now_ms);
    budget->is_estimate = in_dollars && month->sum.estimated;
    budget->is_floor = in_dollars && (month->sum.unpriced || month->sum.partial);
}

bool budgets_read(struct query *query, int64_t now_ms, struct budgets *out, struct error *err)
{
    bool any = false;
    *out = (struct budgets){0};
    for (enum budget_unit unit = 0; unit < BUDGET_UNIT_COUNT; unit++) {
        out->of[unit].unit = unit;
        if (!read_limit(query_settings(query), KEYS[unit], &out->of[unit].limit, err))
            return false;
        any |= out->of[unit].limit > 0;
    }
    if (!any)
        return true;

    struct cost_request request = {
        .filter = {.since_ms = time_local_month(now_ms, 0), .until_ms = time_local_month(now_ms, 1)}};
    struct cost_report month;
    bool ok = cost_build(query, &request, &month, err);
    for (enum budget_unit unit = 0; ok && unit < BUDGET_UNIT_COUNT; unit++)
        if (out->of[unit].limit > 0)
            fill_in(&out->of[unit], &month.total, now_ms);
    cost_report_release(&month);
    return ok;
}

static struct short_text amount(const struct budget *budget, double value, bool roughly)
{
    struct short_text whole = number_grouped(llround(fmin(value, 9e18)));
    if (budget->unit == BUDGET_CREDITS)
        return whole;
    if (value != round(value) && !(roughly && value >= 10))
        return number_dollars(value);
    struct short_text out;
    snprintf(out.text, sizeof out.text, "$%.40s", whole.text);
    return out;
}

struct short_text budget_use_text(const struct budget *budget)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%s%.16s%s of %.16s%s", budget->is_estimate ? "~" : "",
             amount(budget, budget->used, false).text, budget->is_floor ? "+" : "",
             amount(budget, budget->limit, false).text, budget->unit == BUDGET_CREDITS ? " credits" : "");
    return out;
}

struct short_text budget_share_text(const struct budget *budget)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.40s%%",
             number_grouped(llround(fmin(100 * budget->used / budget->limit, 1e9))).text);
    return out;
}

struct short_text budget_heading_text(const struct budget *budget)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%s%.40s%s", budget->used > 0 ? "~" : "",
             amount(budget, budget->heading_for, true).text, budget->is_floor ? "+" : "");
    return out;
}
