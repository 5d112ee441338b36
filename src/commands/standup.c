#include "store/report/standup/standup.h"
#include "src/output/output.h"
#include "store/util/json.h"
#include "store/util/timestamp.h"

static void add_prs(struct rows *rows, const struct standup_item *item)
{
    struct buf json = {0};
    json_begin_array(&json, NULL);
    LIST_EACH (const struct standup_pr, entry, item->prs) {
        json_begin_object(&json, NULL);
        json_put_int(&json, "number", entry->pr.number);
        json_put_text(&json, "url", entry->pr.url);
        json_put_text(&json, "state", PR_STATE_NAMES[entry->pr.state]);
        json_end_object(&json);
    }
    json_end_array(&json);
    row_json(rows, "prs", buf_text(&json));
    buf_release(&json);
}

static void add_loose_ends(struct rows *rows, const struct standup *standup, const struct standup_item *item)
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

static void print_rows(const struct standup *standup)
{
    struct rows rows = rows_begin(FORMAT_JSON);
    LIST_EACH (const struct standup_item, item, standup->items) {
        row_text(&rows, "state", item->done ? "done" : "in_progress");
        row_text(&rows, "title", item->title);
        row_text(&rows, "repository", item->repository);
        row_text(&rows, "branch", item->branch);
        row_text(&rows, "status", item->status);
        row_strings(&rows, "key_files", &item->key_files);
        row_strings(&rows, "commits", &item->commits);
        row_strings(&rows, "sessions", &item->sessions);
        add_prs(&rows, item);
        row_text(&rows, "reason", item->reason);
        row_time(&rows, "updated_at", item->updated_ms);
        add_loose_ends(&rows, standup, item);
        row_end(&rows);
    }
    rows_end(&rows);
}

static void print_markdown(const struct standup *standup)
{
    struct buf markdown = {0};
    standup_add_markdown(standup, &markdown);
    print_text(buf_text(&markdown));
    buf_release(&markdown);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct standup_request request = {.filter = invocation->filter, .now_ms = time_now()};
    struct standup standup;
    bool ok = standup_build(invocation->query, &request, &standup, err);
    if (ok && invocation->format == FORMAT_JSON)
        print_rows(&standup);
    else if (ok)
        print_markdown(&standup);
    if (ok && standup.pr_notice)
        print_warning("pull requests were not all looked up: %s", standup.pr_notice);
    standup_release(&standup);
    return ok;
}

const struct command standup_command = {
    .name = "standup",
    .summary = "Report recent work as Markdown for a team chat",
    .details =
        "Covers the last 24 hours, on a Monday the time since Friday morning, or what --since says. "
        "Work is done or in progress by its pull request's state, which comes from gh unless --offline is "
        "given, by whether its commits are in the default branch, and by how its last turn and test run ended.",
    .flags = READS_HISTORY | TAKES_FILTERS | PRINTS_JSON,
    .run = run,
};
