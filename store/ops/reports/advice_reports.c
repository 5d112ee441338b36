#include "store/ops/reports/advice_reports.h"

#include "store/ops/rows.h"
#include "store/util/json.h"

#include <math.h>

bool advice_for_question(const struct question *question, enum advice_topic topic, struct advice_report *out,
                         struct error *err)
{
    struct advice_request request = {
        .topic = topic, .filter = question->filter, .now_ms = question->now_ms, .turns_from_zero = question->by_agent};
    return advice_build(question->query, &request, out, err);
}

static void row_evidence(struct row_writer *rows, const struct advice *advice)
{
    struct buf json = {0};
    json_begin_array(&json, NULL);
    LIST_EACH (const struct evidence, evidence, advice->evidence) {
        json_begin_object(&json, NULL);
        json_put_text(&json, "session_id", evidence->session_id);
        json_put_int(&json, "turn_index", evidence->turn);
        json_put_text(&json, "quote", evidence->quote);
        json_end_object(&json);
    }
    json_end_array(&json);
    row_json(rows, "evidence", json.data);
    buf_release(&json);
}

static void add_files(struct row_writer *rows, const struct advice_report *report, const struct advice *advice)
{
    struct strings files = {0};
    for (const char *const *file = advice->files; report->root && *file; file++)
        LIST_ADD(files, *file);
    row_strings(rows, "files", &files);
    LIST_RELEASE(files);
}

static void add_rows(struct row_writer *rows, const struct advice_report *report)
{
    LIST_EACH (const struct advice, advice, report->items) {
        struct buf text = {0};
        buf_puts(&text, advice->action ? advice->finding : advice->title);
        if (advice->action)
            buf_join(&text, " ", advice->action);
        row_int(rows, "number", advice->number);
        row_text(rows, "kind", advice->kind);
        row_text(rows, "title", advice->title);
        row_text(rows, "advice", text.data);
        row_evidence(rows, advice);
        row_int(rows, "occurrences", (int64_t)advice->occurrences);
        row_count(rows, "tokens_saved", advice->tokens_saved);
        row_number_or_null(rows, "usd_saved", round(advice->usd_saved * 1e6) / 1e6);
        row_text(rows, "file", report->root ? advice->files[0] : advice->file_path);
        add_files(rows, report, advice);
        row_text(rows, "file_text", advice->file_text);
        row_text(rows, "agent", report->topic == ADVICE_COST ? report->subject : NULL);
        row_text(rows, "left_out", report->left_out);
        row_strings(rows, "notes", &report->notes);
        row_end(rows);
        buf_release(&text);
    }
}

bool answer_advice(const struct question *question, enum advice_topic topic, struct answer *answer, struct error *err)
{
    struct advice_report report;
    bool ok = advice_for_question(question, topic, &report, err);
    if (ok && answer->rows)
        add_rows(answer->rows, &report);
    else if (ok)
        advice_add_markdown(&answer->text, &report);
    advice_report_release(&report);
    return ok;
}

static bool answer_tips(const struct question *question, struct answer *answer, struct error *err)
{
    return answer_advice(question, ADVICE_TIPS, answer, err);
}

const struct report tips_report = {
    .name = "tips",
    .summary = "Suggest better habits, from the last seven days",
    .details =
        "Up to five tips, each with the turns behind it, set against the instructions, skills and agents that your "
        "repositories already have.",
    .flags = REPORT_TAKES_FILTERS | REPORT_HAS_JSON,
    .prompt.title = "Tips",
    .prompt.description = "Suggest better ways to work with agents, from patterns in the history.",
    .prompt.request =
        "Help me work better with coding agents. Check these findings against the turns that they cite, and tell me "
        "the few changes that would matter most.",
    .answer = answer_tips,
};

static bool answer_cost_tips(const struct question *question, struct answer *answer, struct error *err)
{
    return answer_advice(question, ADVICE_COST, answer, err);
}

const struct report cost_tips_report = {
    .name = "cost-tips",
    .summary = "Rank the largest savings of the last 30 days",
    .details =
        "For one agent: the one with most turns, or the one that --agent names. Each saving comes from replaying "
        "recorded usage. Savings overlap, so they do not add up.",
    .flags = REPORT_TAKES_FILTERS | REPORT_HAS_JSON,
    .prompt.title = "Cost tips",
    .prompt.description = "Suggest how to spend fewer tokens, from recorded usage.",
    .prompt.request =
        "Help me spend fewer tokens. Go through these findings, largest saving first, and tell me what to do "
        "differently. Use the report's figures, and say which are estimates.",
    .answer = answer_cost_tips,
};
