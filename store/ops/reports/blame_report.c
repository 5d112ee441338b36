#include "store/ops/blame_target.h"
#include "store/ops/reports/origin_answer.h"
#include "store/ops/rows.h"
#include "store/util/text.h"

#include <string.h>

extern const struct report commit_report;

static void add_rows(struct row_writer *rows, const struct blame_report *report)
{
    rows_name_column_list(rows, (const char *const[]){ORIGIN_COLUMNS, "line", "end_line", "commit", NULL});
    for (size_t i = 0, length; i < report->lines.count; i += length) {
        const struct blame_line *line = &report->lines.items[i];
        length = blame_run_length(report, i);
        if (line->origin == UNKNOWN)
            continue;
        row_origin_columns(rows, &report->origins.items[line->origin]);
        row_int(rows, "line", line->number);
        row_int(rows, "end_line", line[length - 1].number);
        row_text(rows, "commit", line->commit);
        row_end(rows);
    }
}

static const char *label_of(int origin, struct arena *arena)
{
    return origin == UNKNOWN ? "" : arena_printf(arena, "[%d]", origin + 1);
}

static void add_listing(struct answer *answer, const struct blame_report *report)
{
    struct arena *arena = &answer->arena;
    int label_width = (int)strlen(label_of((int)report->origins.count - 1, arena));
    int number_width =
        report->lines.count ? (int)strlen(arena_printf(arena, "%d", LIST_LAST(report->lines)->number)) : 0;
    LIST_EACH (const struct blame_line, line, report->lines) {
        answer_add_styled(answer, STYLE_HEADING, "%-*s", label_width + (label_width > 0),
                          label_of(line->origin, arena));
        answer_add_styled(answer, STYLE_MUTED, "%-7.7s %*d  ", text_or(line->commit, "new"), number_width,
                          line->number);
        buf_printf(&answer->text, "%s\n", line->text);
    }
    for (size_t i = 0; i < report->origins.count; i++)
        answer_add_origin(answer, label_of((int)i, arena), &report->origins.items[i]);
    if (!report->origins.count)
        buf_printf(&answer->text, "\nNo session is known to have written %s.\n",
                   report->lines.count == 1 ? "this line" : "these lines");
}

static bool answer_file(const struct question *question, const char *file, struct answer *answer, struct error *err)
{
    struct blame_target target;
    if (!blame_target_parse(file, &answer->arena, &target, err))
        return false;
    if (!target.first)
        target.first = target.last = (int)question_count(question, "line", 0);

    struct blame_report report = {0};
    bool ok = blame_build(question->query, target.path, target.first, target.last, &report, err);
    if (ok && answer->rows)
        add_rows(answer->rows, &report);
    else if (ok && question->by_agent)
        blame_add_markdown(&answer->text, &report);
    else if (ok)
        add_listing(answer, &report);
    if (report.caveat)
        answer_add_notice(answer, "%s", report.caveat);
    blame_report_release(&report);
    return ok;
}

/* For agents, one tool does what the commands `blame` and `commit` do. */
static bool answer_blame(const struct question *question, struct answer *answer, struct error *err)
{
    const char *file = question_argument(question, "file");
    if (!file == !question_argument(question, "commit"))
        return error_set(err, ERROR_USAGE, "give either file or commit");
    if (!file)
        return commit_report.answer(question, answer, err);
    return answer_file(question, file, answer, err);
}

static const struct parameter PARAMETERS[] = {
    {.name = "file",
     .value = "FILE",
     .help = "An absolute path, or one relative to the server's folder. It may end in :LINE or :FIRST-LAST",
     .flags = PARAMETER_OPERAND},
    {.name = "line",
     .value = "N",
     .help = "From 1; by default the whole file",
     .flags = PARAMETER_COUNT | PARAMETER_FOR_AGENTS},
    {.name = "commit",
     .value = "REV",
     .help = "A revision of the repository in the server's folder, in place of a file",
     .flags = PARAMETER_FOR_AGENTS},
    {0},
};

const struct report blame_report = {
    .name = "blame",
    .operands = "FILE[:LINE[-LINE]]",
    .summary = "Show the prompts that produced a file's lines",
    .details =
        "Goes through git blame and the edits that sessions recorded, so it also finds lines that a person "
        "committed later, or that nobody has yet. Each answer says how it is known: bound, recorded or inferred. "
        "A line that no agent wrote gets no session.",
    .fewest_operands = 1,
    .parameters = PARAMETERS,
    .flags = REPORT_HAS_JSON | REPORT_HAS_CSV,
    .tool.title = "From code to conversation",
    .tool.description =
        "Find the sessions and prompts that produced a file, some of its lines, or a commit. Each answer says how it "
        "is known: bound, recorded or inferred. A line that no agent wrote has no session.",
    .answer = answer_blame,
};
