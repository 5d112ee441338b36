#include "store/ops/report.h"
#include "store/ops/rows.h"
#include "store/ops/session_id.h"
#include "store/report/cost/budget.h"
#include "store/report/cost/cost_change.h"
#include "store/util/text.h"

#include <math.h>

enum {
    MOST_ROWS_FOR_AGENTS = 100
};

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
    "partial_period",
    NULL,
};

/* Without the noise that adding doubles leaves in the last digits. */
static void row_rounded(struct row_writer *rows, const char *name, double number)
{
    row_number_or_null(rows, name, round(number * 1e9) / 1e9);
}

static void add_sum(struct row_writer *rows, const struct cost_row *row)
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

static void add_rows(struct row_writer *rows, const struct cost_report *report, size_t most_rows)
{
    rows_name_column_list(rows, FIELDS);
    size_t first = cost_first_shown(report, most_rows);
    for (size_t i = first; i < report->rows.count && i - first < most_rows; i++) {
        const struct cost_row *row = &report->rows.items[i];
        row_text(rows, "key", row->key);
        row_int(rows, "sessions", row->sessions);
        add_sum(rows, row);
        row_text(rows, "label", row->label);
        row_bool(rows, "partial_period", row->coverage != COVERS_ALL);
        row_end(rows);
    }
}

static void add_turn_rows(struct row_writer *rows, const struct session_cost *cost)
{
    LIST_EACH (const struct turn_cost, turn, cost->turns) {
        row_count(rows, "turn_index", turn->turn);
        row_time(rows, "timestamp", turn->time_ms);
        row_count(rows, "context_tokens", turn->context);
        row_bool(rows, "compacted", turn->compacted);
        add_sum(rows, &(struct cost_row){.sum = turn->sum});
        row_text(rows, "label", turn->prompt);
        row_end(rows);
    }
}

static bool answer_session(const struct question *question, const char *typed, struct answer *answer, struct error *err)
{
    if (question->arguments.count > 1 || filter_narrows(&question->filter))
        return error_set(err, ERROR_USAGE, "the cost of one session shows all of it, so it takes no %s or filter",
                         question->by_agent ? "by, sort, limit" : "--by, --sort, --limit");
    const char *id = session_find_id(question->query, typed, &answer->arena, err);
    if (!id)
        return false;
    struct session_cost cost;
    bool ok = session_cost_build(question->query, id, &cost, err);
    if (ok && answer->rows)
        add_turn_rows(answer->rows, &cost);
    else if (ok)
        session_cost_add_markdown(&cost, question_first_turn(question), &answer->text);
    session_cost_release(&cost);
    return ok;
}

static void add_outlook(const struct cost_change *change, const struct budgets *budgets, struct buf *out)
{
    cost_change_add_text(change, out);
    buf_puts(out, out->length ? ".\n" : "");
    for (const struct budget *budget = budgets->of; budget < budgets->of + BUDGET_UNIT_COUNT; budget++)
        if (budget->limit > 0)
            buf_printf(out, "This month's budget: %s used (%s), heading for %s.\n", budget_share_text(budget).text,
                       budget_use_text(budget).text, budget_heading_text(budget).text);
}

static bool add_text(const struct question *question, const struct cost_request *request,
                     const struct cost_report *report, size_t most_rows, struct buf *out, struct error *err)
{
    struct cost_change change;
    struct budgets budgets;
    if (!cost_change_read(question->query, request, &report->total.sum, question->now_ms, &change, err) ||
        !budgets_read(question->query, question->now_ms, &budgets, err))
        return false;
    struct buf outlook = {0};
    add_outlook(&change, &budgets, &outlook);
    cost_add_markdown(report, outlook.data, most_rows, out);
    buf_release(&outlook);
    return true;
}

static bool answer_table(const struct question *question, struct answer *answer, struct error *err)
{
    const char *by = text_or(question_argument(question, "by"), "day");
    const char *sort = question_argument(question, "sort");
    struct cost_request request = {.filter = question->filter, .by = (enum cost_key)name_index(COST_KEY_NAMES, by)};
    struct cost_report report;
    bool ok = cost_build(question->query, &request, &report, err);
    if (ok && sort)
        cost_sort(&report.rows, (enum cost_column)name_index(COST_COLUMN_NAMES, sort), !text_equal(sort, "key"));
    size_t most_rows =
        (size_t)question_count(question, "limit", question->by_agent ? MOST_ROWS_FOR_AGENTS : PARAMETER_MOST_COUNT);
    if (ok && answer->rows)
        add_rows(answer->rows, &report, most_rows);
    else if (ok)
        ok = add_text(question, &request, &report, most_rows, &answer->text, err);
    cost_report_release(&report);
    return ok;
}

static bool answer_cost(const struct question *question, struct answer *answer, struct error *err)
{
    const char *id = question_argument(question, "session_id");
    if (id)
        return answer_session(question, id, answer, err);
    return answer_table(question, answer, err);
}

static const struct parameter PARAMETERS[] = {
    {.name = "by",
     .value = "day|week|month|repo|branch|pr|model|agent|session",
     .help = "What a row is; day by default"},
    {.name = "sort",
     .value = "key|sessions|input|cache-read|cache-write|output|hit-rate|ratio|credits|premium|cost",
     .help = "The column to sort by, largest first"},
    {.name = "limit",
     .value = "N",
     .help = "Only the first N rows; of days, weeks or months, the last",
     .flags = PARAMETER_COUNT},
    {.name = "session_id",
     .value = "ID",
     .help = "One session, turn by turn, in place of all the other parameters",
     .flags = PARAMETER_OPERAND},
    {0},
};

const struct report cost_report = {
    .name = "cost",
    .operands = "[ID]",
    .summary = "Show tokens and dollars, in total or through one session",
    .details =
        "Dollars are what the client was billed where it recorded that, else an estimate (~) from list prices. "
        "A + means that some usage has no price; `daybook prices` tells more. "
        "With an ID, shows that session's context and cost turn by turn.",
    .parameters = PARAMETERS,
    .flags = REPORT_TAKES_FILTERS | REPORT_HAS_JSON | REPORT_HAS_CSV,
    .tool.title = "Tokens and cost",
    .tool.description =
        "Tokens and US dollars spent with coding agents, grouped by a key, or turn by turn for one session. It says "
        "what was billed, estimated or unknown.",
    .answer = answer_cost,
};
