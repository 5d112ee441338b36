#include "store/report/cost/cost.h"
#include "src/output/output.h"
#include "store/util/text.h"

#include <math.h>

static const char *const FIELDS[] = {
    "key",
    "sessions",
    "requests",
    "input_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "output_tokens",
    "cost_usd",
    "cost_basis",
    "cost_complete",
    "billed_usd",
    "estimated_usd",
    "credits",
    "premium_requests",
    "cache_hit_rate",
    "input_output_ratio",
    "label",
};

/* Without the noise that adding doubles leaves in the last digits. */
static void row_rounded(struct rows *rows, const char *name, double number)
{
    row_number_or_null(rows, name, round(number * 1e9) / 1e9);
}

static void add_sum(struct rows *rows, const struct cost_row *row)
{
    const struct cost_sum *sum = &row->sum;
    row_count(rows, "requests", sum->requests);
    row_count(rows, "input_tokens", sum->input);
    row_count(rows, "cache_read_tokens", sum->cache_read);
    row_count(rows, "cache_write_tokens", sum->cache_write);
    row_count(rows, "output_tokens", sum->output);
    row_rounded(rows, "cost_usd", cost_row_value(row, COLUMN_COST));
    row_text(rows, "cost_basis", COST_BASIS_NAMES[cost_sum_basis(sum)]);
    row_bool(rows, "cost_complete", cost_sum_basis(sum) != COST_UNKNOWN && !sum->unpriced && !sum->partial);
    row_rounded(rows, "billed_usd", sum->billed ? sum->billed_usd : NAN);
    row_rounded(rows, "estimated_usd", sum->estimated ? sum->estimated_usd : NAN);
    row_rounded(rows, "credits", cost_row_value(row, COLUMN_CREDITS));
    row_rounded(rows, "premium_requests", cost_row_value(row, COLUMN_PREMIUM));
    row_rounded(rows, "cache_hit_rate", cost_row_value(row, COLUMN_HIT_RATE));
    row_rounded(rows, "input_output_ratio", cost_row_value(row, COLUMN_RATIO));
}

static void print_rows(const struct cost_report *report, enum output_format format)
{
    struct rows rows = rows_begin(format);
    struct strings names = {0};
    for (size_t i = 0; !report->rows.count && i < COUNT_OF(FIELDS); i++)
        LIST_ADD(names, FIELDS[i]);
    if (names.count)
        rows_name_columns(&rows, &names);
    LIST_EACH (const struct cost_row, row, report->rows) {
        row_text(&rows, "key", row->key);
        row_int(&rows, "sessions", row->sessions);
        add_sum(&rows, row);
        row_text(&rows, "label", row->label);
        row_end(&rows);
    }
    rows_end(&rows);
    LIST_RELEASE(names);
}

static void print_turn_rows(const struct session_cost *cost, enum output_format format)
{
    struct rows rows = rows_begin(format);
    LIST_EACH (const struct turn_cost, turn, cost->turns) {
        row_count(&rows, "turn_index", turn->turn);
        row_time(&rows, "timestamp", turn->time_ms);
        row_count(&rows, "context_tokens", turn->context);
        row_bool(&rows, "compacted", turn->compacted);
        add_sum(&rows, &(struct cost_row){.sum = turn->sum});
        row_text(&rows, "label", turn->prompt);
        row_end(&rows);
    }
    rows_end(&rows);
}

static bool report_session(struct invocation *invocation, struct buf *markdown, struct error *err)
{
    const struct filter *filter = &invocation->filter;
    if (invocation_option(invocation, "by") || invocation_option(invocation, "sort") || filter->repository ||
        filter->branch || filter->agent || filter->device || filter->since_ms || filter->until_ms)
        return error_set(err, ERROR_USAGE, "cost ID shows all of one session, so it takes no --by, --sort or filter");
    struct session_cost cost;
    bool ok = session_cost_build(invocation->query, invocation->operands.items[0], &cost, err);
    if (ok && invocation->format == FORMAT_TEXT)
        session_cost_add_markdown(&cost, markdown);
    else if (ok)
        print_turn_rows(&cost, invocation->format);
    session_cost_release(&cost);
    return ok;
}

static bool report_table(struct invocation *invocation, struct buf *markdown, struct error *err)
{
    const char *by = text_or(invocation_option(invocation, "by"), "day"), *sort = invocation_option(invocation, "sort");
    struct cost_request request = {.filter = invocation->filter, .by = (enum cost_key)name_index(COST_KEY_NAMES, by)};
    struct cost_report report;
    bool ok = cost_build(invocation->query, &request, &report, err);
    if (ok && sort)
        cost_sort(&report.rows, (enum cost_column)name_index(COST_COLUMN_NAMES, sort), !text_equal(sort, "key"));
    if (ok && invocation->format == FORMAT_TEXT)
        cost_add_markdown(&report, SIZE_MAX, markdown);
    else if (ok)
        print_rows(&report, invocation->format);
    cost_report_release(&report);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct buf markdown = {0};
    bool ok = invocation->operands.count ? report_session(invocation, &markdown, err)
                                         : report_table(invocation, &markdown, err);
    print_text(buf_text(&markdown));
    buf_release(&markdown);
    return ok;
}

const struct command cost_command = {
    .name = "cost",
    .operands = "[ID]",
    .summary = "Show tokens and dollars, in total or through one session",
    .details =
        "Dollars are what the client was billed where it recorded that, else an estimate (~) from list prices. "
        "A + means that some usage has no price; a [price MODEL] section in the config gives it one. "
        "With an ID, shows that session's context and cost turn by turn.",
    .options =
        (const struct option_info[]){
            {"by", "day|week|month|repo|branch|pr|model|agent|session", "What a row is; day by default"},
            {"sort", "key|sessions|input|cache-read|cache-write|output|hit-rate|ratio|credits|premium|cost",
             "The column to sort by, largest first"},
            {0},
        },
    .flags = READS_HISTORY | TAKES_FILTERS | PRINTS_JSON | PRINTS_CSV,
    .most_operands = 1,
    .run = run,
};
