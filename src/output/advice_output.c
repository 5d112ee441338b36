#include "src/output/advice_output.h"

#include "src/output/output.h"
#include "store/util/json.h"
#include "store/util/timestamp.h"

#include <math.h>

bool advice_for_invocation(struct invocation *invocation, enum advice_topic topic, struct advice_report *out,
                           struct error *err)
{
    struct advice_request request = {.topic = topic, .filter = invocation->filter, .now_ms = time_now()};
    return advice_build(invocation->query, &request, out, err);
}

static void row_evidence(struct rows *rows, const struct advice *advice)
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

static void print_rows(const struct advice_report *report)
{
    struct rows rows = rows_begin(FORMAT_JSON);
    LIST_EACH (const struct advice, advice, report->items) {
        struct buf text = {0};
        buf_puts(&text, advice->action ? advice->finding : advice->title);
        if (advice->action)
            buf_join(&text, " ", advice->action);
        row_int(&rows, "number", advice->number);
        row_text(&rows, "kind", advice->kind);
        row_text(&rows, "title", advice->title);
        row_text(&rows, "advice", text.data);
        row_evidence(&rows, advice);
        row_int(&rows, "occurrences", (int64_t)advice->occurrences);
        row_count(&rows, "tokens_saved", advice->tokens_saved);
        row_number_or_null(&rows, "usd_saved", round(advice->usd_saved * 1e6) / 1e6);
        row_text(&rows, "file", report->root ? report->file : advice->file_path);
        row_text(&rows, "file_text", advice->file_text);
        row_text(&rows, "agent", report->topic == ADVICE_COST ? report->subject : NULL);
        row_text(&rows, "left_out", report->left_out);
        row_strings(&rows, "notes", &report->notes);
        row_end(&rows);
        buf_release(&text);
    }
    rows_end(&rows);
}

bool print_advice(struct invocation *invocation, enum advice_topic topic, struct error *err)
{
    struct advice_report report;
    bool ok = advice_for_invocation(invocation, topic, &report, err);
    if (ok && invocation->format == FORMAT_JSON) {
        print_rows(&report);
    } else if (ok) {
        struct buf markdown = {0};
        advice_add_markdown(&markdown, &report);
        print_text(markdown.data);
        buf_release(&markdown);
    }
    advice_report_release(&report);
    return ok;
}
