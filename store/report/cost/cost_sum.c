#include "store/report/cost/cost.h"

#include "store/util/number.h"

#include <math.h>
#include <stdio.h>

const char *const COST_COLUMN_NAMES[] = {"key",      "sessions", "input",   "cache-read", "cache-write", "output",
                                         "hit-rate", "ratio",    "credits", "premium",    "cost",        NULL};
const char *const COST_COLUMN_HEADINGS[] = {"",    "Sessions", "Input",   "Cache read", "Cache write", "Output",
                                            "Hit", "In/out",   "Credits", "Premium",    "Cost"};

const struct cost_sum COST_SUM_EMPTY = {
    .requests = UNKNOWN, .input = UNKNOWN, .cache_read = UNKNOWN, .cache_write = UNKNOWN, .output = UNKNOWN};

static void add_count(int64_t *sum, int64_t count)
{
    int64_t so_far = MAX(*sum, 0);
    if (count >= 0)
        *sum = count > INT64_MAX - so_far ? INT64_MAX : so_far + count;
}

void cost_sum_merge(struct cost_sum *sum, const struct cost_sum *more)
{
    add_count(&sum->requests, more->requests);
    add_count(&sum->input, more->input);
    add_count(&sum->cache_read, more->cache_read);
    add_count(&sum->cache_write, more->cache_write);
    add_count(&sum->output, more->output);
    add_count(&sum->cacheable_input, more->cacheable_input);
    add_count(&sum->paired_output, more->paired_output);
    add_count(&sum->unpriced_tokens, more->unpriced_tokens);
    sum->billed_usd += more->billed_usd;
    sum->estimated_usd += more->estimated_usd;
    sum->premium_requests += more->premium_requests;
    sum->billed |= more->billed;
    sum->estimated |= more->estimated;
    sum->premium |= more->premium;
    sum->unpriced |= more->unpriced;
    sum->partial |= more->partial;
}

struct cost_sum cost_sum_of(const struct usage *usage, struct cost cost)
{
    bool premium = usage->flags & USAGE_PREMIUM;
    int64_t tokens = MAX(usage->input, 0);
    add_count(&tokens, usage->output);
    return (struct cost_sum){
        .requests = usage->requests,
        .input = usage->input,
        .cache_read = usage->cache_read,
        .cache_write = usage->cache_write,
        .output = usage->output,
        .cacheable_input = usage->cache_read >= 0 ? usage->input : 0,
        .paired_output = usage->input >= 0 ? usage->output : 0,
        .unpriced_tokens = cost.basis == COST_UNKNOWN ? tokens : 0,
        .billed_usd = cost.basis == COST_BILLED ? cost.usd : 0,
        .estimated_usd = cost.basis == COST_ESTIMATED ? cost.usd : 0,
        .premium_requests = premium ? usage->premium_requests : 0,
        .billed = cost.basis == COST_BILLED,
        .estimated = cost.basis == COST_ESTIMATED,
        .premium = premium,
        .unpriced = cost.basis == COST_UNKNOWN && (tokens || usage->requests > 0),
        .partial = cost.basis == COST_ESTIMATED && (cost.is_floor || usage->flags & USAGE_PARTIAL || usage->input < 0),
    };
}

enum cost_basis cost_sum_basis(const struct cost_sum *sum)
{
    if (sum->unpriced && sum->billed_usd + sum->estimated_usd <= 0)
        return COST_UNKNOWN;
    return sum->estimated ? COST_ESTIMATED : sum->billed ? COST_BILLED : COST_UNKNOWN;
}

/* A single turn often costs less than a cent. */
static struct short_text dollars(double usd)
{
    struct short_text out = number_dollars(usd);
    if (usd >= 0.00005 && usd < 0.005)
        snprintf(out.text, sizeof out.text, "$%.4f", usd);
    return out;
}

struct short_text cost_sum_gap(const struct cost_sum *sum)
{
    struct short_text out = {""};
    double tokens = fmax((double)sum->input, 0) + fmax((double)sum->output, 0);
    if (sum->unpriced_tokens && cost_sum_basis(sum) != COST_UNKNOWN)
        snprintf(out.text, sizeof out.text, "%.0f%% of tokens unpriced",
                 fmax(100 * (double)sum->unpriced_tokens / tokens, 1));
    return out;
}

struct short_text cost_sum_text(const struct cost_sum *sum)
{
    struct short_text out = {"unknown"};
    enum cost_basis basis = cost_sum_basis(sum);
    if (basis != COST_UNKNOWN)
        snprintf(out.text, sizeof out.text, "%s%.40s%s", basis == COST_ESTIMATED ? "~" : "",
                 dollars(sum->billed_usd + sum->estimated_usd).text, sum->unpriced || sum->partial ? "+" : "");
    return out;
}

void cost_add_summary(const struct cost_sum *sum, struct buf *out)
{
    enum cost_basis basis = cost_sum_basis(sum);
    if (basis == COST_UNKNOWN)
        buf_puts(out, "unknown");
    else if (sum->billed && sum->estimated)
        buf_printf(out, "%s (%s billed, %s estimated)", cost_sum_text(sum).text, number_dollars(sum->billed_usd).text,
                   number_dollars(sum->estimated_usd).text);
    else
        buf_printf(out, "%s %s", cost_sum_text(sum).text, COST_BASIS_NAMES[basis]);
    if (*cost_sum_gap(sum).text)
        buf_printf(out, " with %s", cost_sum_gap(sum).text);
}

static double quotient(int64_t dividend, int64_t divisor)
{
    return dividend >= 0 && divisor > 0 ? (double)dividend / (double)divisor : NAN;
}

double cost_row_value(const struct cost_row *row, enum cost_column column)
{
    const struct cost_sum *sum = &row->sum;
    switch (column) {
    case COLUMN_SESSIONS:
        return (double)row->sessions;
    case COLUMN_INPUT:
        return quotient(sum->input, 1);
    case COLUMN_CACHE_READ:
        return quotient(sum->cache_read, 1);
    case COLUMN_CACHE_WRITE:
        return quotient(sum->cache_write, 1);
    case COLUMN_OUTPUT:
        return quotient(sum->output, 1);
    case COLUMN_HIT_RATE:
        return quotient(MIN(sum->cache_read, sum->cacheable_input), sum->cacheable_input);
    case COLUMN_RATIO:
        return quotient(sum->input, sum->paired_output);
    case COLUMN_CREDITS:
        return sum->billed ? sum->billed_usd * (NANO_AIU_PER_USD / NANO_AIU_PER_CREDIT) : NAN;
    case COLUMN_PREMIUM:
        return sum->premium ? sum->premium_requests : NAN;
    case COLUMN_COST:
        return cost_sum_basis(sum) == COST_UNKNOWN ? NAN : sum->billed_usd + sum->estimated_usd;
    default:
        return NAN;
    }
}

struct short_text cost_row_text(const struct cost_row *row, enum cost_column column)
{
    double value = cost_row_value(row, column);
    int64_t whole = isnan(value) ? 0 : llround(fmax(fmin(value, 9e18), 0));
    struct short_text out = {"-"};
    if (column == COLUMN_COST)
        return cost_sum_text(&row->sum);
    if (isnan(value))
        return out;
    if (column == COLUMN_HIT_RATE)
        snprintf(out.text, sizeof out.text, "%.0f%%", 100 * value);
    else if (column == COLUMN_RATIO)
        snprintf(out.text, sizeof out.text, "%.*f:1", value < 9.95, value);
    else if ((column == COLUMN_CREDITS || column == COLUMN_PREMIUM) && value < 1000)
        snprintf(out.text, sizeof out.text, "%g", round(value * 100) / 100);
    else
        out = column >= COLUMN_INPUT && column <= COLUMN_OUTPUT ? number_short(whole) : number_grouped(whole);
    return out;
}
