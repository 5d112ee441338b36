#include "store/ops/reports/origin_answer.h"
#include "store/ops/rows.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

static void add_rows(struct row_writer *rows, const struct commit_report *report)
{
    rows_name_column_list(rows, (const char *const[]){ORIGIN_COLUMNS, "commit", "files", "made_commit", NULL});
    LIST_EACH (const struct origin, origin, report->origins) {
        row_origin_columns(rows, origin);
        row_text(rows, "commit", report->commit.hash);
        row_strings(rows, "files", &origin->files);
        row_bool(rows, "made_commit", origin->committed);
        row_end(rows);
    }
}

static void add_listing(struct answer *answer, const struct commit_report *report)
{
    const struct commit *commit = &report->commit;
    const char *message = text_or(commit->message, "");
    answer_add_styled(answer, STYLE_HEADING, "%.7s", commit->hash);
    answer_add_styled(answer, STYLE_STRONG, "%s%.*s\n", *message ? " " : "", (int)strcspn(message, "\n"), message);
    if (commit->message)
        answer_add_styled(answer, STYLE_MUTED, "%s · %s\n", commit->author_name,
                          time_local(commit->committed_ms, "%Y-%m-%d %H:%M").text);
    for (size_t i = 0; i < report->origins.count; i++) {
        const struct origin *origin = &report->origins.items[i];
        answer_add_origin(answer, arena_printf(&answer->arena, "[%zu]", i + 1), origin);
        LIST_EACH (const char *, file, origin->files)
            answer_add_styled(answer, STYLE_MUTED, "    changed %s\n", *file);
        if (origin->committed)
            answer_add_styled(answer, STYLE_MUTED, "    made the commit\n");
    }
    if (!report->origins.count)
        buf_printf(&answer->text, "\nNo session is known to be behind it. If one is: daybook bind ID %.7s\n",
                   commit->hash);
}

static bool answer_commit(const struct question *question, struct answer *answer, struct error *err)
{
    struct commit_report report;
    bool ok = commit_build(question->query, NULL, text_or(question_argument(question, "commit"), "HEAD"), &report, err);
    if (ok && answer->rows)
        add_rows(answer->rows, &report);
    else if (ok && question->by_agent)
        commit_add_markdown(&answer->text, &report);
    else if (ok)
        add_listing(answer, &report);
    if (ok && report.caveat)
        answer_add_notice(answer, "%s", report.caveat);
    commit_report_release(&report);
    return ok;
}

static const struct parameter PARAMETERS[] = {
    {.name = "commit", .value = "REV", .flags = PARAMETER_OPERAND},
    {0},
};

const struct report commit_report = {
    .name = "commit",
    .operands = "[REV]",
    .summary = "Show the sessions and turns behind a commit",
    .details =
        "REV is any name that git knows for a commit of the current repository, HEAD by default. Elsewhere a "
        "hash still finds the sessions that made it or are bound to it. Each answer says how it is known: bound, "
        "recorded or inferred. bind and unbind correct it.",
    .parameters = PARAMETERS,
    .flags = REPORT_HAS_JSON | REPORT_HAS_CSV,
    .answer = answer_commit,
};
