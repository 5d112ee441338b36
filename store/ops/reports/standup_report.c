#include "store/ops/report.h"
#include "store/ops/rows.h"
#include "store/report/standup/standup_text.h"
#include "store/util/json.h"

static void add_prs(struct row_writer *rows, const struct standup_item *item)
{
    struct buf json = {0};
    json_begin_array(&json, NULL);
    LIST_EACH (const struct standup_pr, entry, item->prs) {
        json_begin_object(&json, NULL);
        json_put_int(&json, "number", entry->pr.number);
        json_put_text(&json, "url", entry->pr.url);
        json_put_text(&json, "state", PR_STATE_NAMES[entry->pr.state]);
        json_put_text(&json, "title", entry->pr.title);
        json_end_object(&json);
    }
    json_end_array(&json);
    row_json(rows, "prs", buf_text(&json));
    buf_release(&json);
}

static void add_issues(struct row_writer *rows, const struct standup_item *item)
{
    struct buf json = {0};
    json_begin_array(&json, NULL);
    LIST_EACH (const struct standup_issue, issue, item->issues) {
        json_begin_object(&json, NULL);
        json_put_int(&json, "number", issue->number);
        json_put_text(&json, "url", issue->url);
        json_end_object(&json);
    }
    json_end_array(&json);
    row_json(rows, "issues", buf_text(&json));
    buf_release(&json);
}

static void add_loose_ends(struct row_writer *rows, const struct standup *standup, const struct standup_item *item)
{
    struct buf json = {0};
    json_begin_array(&json, NULL);
    for (size_t i = item->first_loose_end; i < item->first_loose_end + item->loose_end_count; i++) {
        const struct loose_end *end = &standup->loose_ends.items[i];
        json_begin_object(&json, NULL);
        json_put_text(&json, "kind", ENDING_NAMES[end->ending.kind]);
        json_put_text(&json, "session_id", end->session_id);
        json_put_int(&json, "turn_index", end->ending.turn);
        json_put_text(&json, "detail", end->ending.detail);
        json_end_object(&json);
    }
    json_end_array(&json);
    row_json(rows, "loose_ends", buf_text(&json));
    buf_release(&json);
}

static void add_rows(struct row_writer *rows, const struct standup *standup)
{
    LIST_EACH (const struct standup_item, item, standup->items) {
        row_text(rows, "state", item->done ? "done" : "in_progress");
        row_text(rows, "title", item->title);
        row_text(rows, "repository", item->repository);
        row_text(rows, "branch", item->branch);
        row_text(rows, "status", item->status);
        row_strings(rows, "key_files", &item->key_files);
        row_strings(rows, "commits", &item->commits);
        row_strings(rows, "sessions", &item->sessions);
        add_prs(rows, item);
        row_text(rows, "reason", item->reason);
        row_time(rows, "updated_at", item->updated_ms);
        add_loose_ends(rows, standup, item);
        row_strings(rows, "inferred_files", &item->inferred_files);
        add_issues(rows, item);
        row_bool(rows, "folded", item->weight == WEIGHT_NONE);
        row_end(rows);
    }
}

/* The config's is for the user's pasting. An agent needs the ids that only the full one has. */
static bool choose_format(const struct question *question, enum standup_format *out, struct error *err)
{
    int asked = name_index(STANDUP_FORMAT_NAMES, question_argument(question, "format"));
    *out = (enum standup_format)MAX(asked, STANDUP_FULL);
    return asked >= 0 || question->by_agent || standup_default_format(query_settings(question->query), out, err);
}

static bool answer_standup(const struct question *question, struct answer *answer, struct error *err)
{
    struct standup_request request = {.filter = question->filter, .now_ms = question->now_ms};
    struct standup_style style = {.for_agent = question->by_agent};
    struct standup standup = {0};
    bool ok = choose_format(question, &style.format, err) && standup_build(question->query, &request, &standup, err);
    if (ok && answer->rows)
        add_rows(answer->rows, &standup);
    else if (ok)
        standup_add_text(&standup, &style, &answer->text);
    if (ok && standup.pr_notice)
        answer_add_notice(answer, "pull requests were not all looked up: %s", standup.pr_notice);
    standup_release(&standup);
    return ok;
}

static const struct parameter PARAMETERS[] = {
    {.name = "format",
     .value = STANDUP_FORMAT_CHOICES,
     .help =
         "Markdown with details, Markdown with one line an item, or that for Slack (default: the config's, else full)",
     .agent_help = "full (the default) has files and session ids. short is Markdown with one line an item, and slack "
                   "the same for Slack's message box"},
    {0},
};

const struct report standup_report = {
    .name = "standup",
    .summary = "Report recent work to paste into a team chat",
    .details =
        "Covers the last 24 hours, on a Monday the time since Friday morning, or what --since says. "
        "Work is done or in progress by its pull request's state, which comes from gh unless --offline is "
        "given, by whether its commits are in the default branch, and by how its last turn and test run ended.",
    .parameters = PARAMETERS,
    .flags = REPORT_TAKES_FILTERS | REPORT_HAS_JSON | REPORT_USES_GH,
    .tool.title = "Standup",
    .tool.description =
        "What the user got done and has in progress, by repository and branch, with key files, commits, pull requests "
        "and loose ends. It covers the last 24 hours (on a Monday, since Friday) unless since is given.",
    .prompt.title = "Standup",
    .prompt.description = "Write a standup from recent sessions.",
    .prompt.request =
        "Write my standup from this report: what is done, what is in progress, and what is stuck. Keep it short, keep "
        "its links, and claim nothing that it does not show.",
    .answer = answer_standup,
};
