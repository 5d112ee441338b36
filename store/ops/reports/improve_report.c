#include "store/ops/reports/advice_reports.h"
#include "store/ops/rows.h"
#include "store/report/advice/instructions.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static bool parse_choice(const char *typed, struct arena *arena, struct numbers *out, struct error *err)
{
    for (const char *at = typed; at;) {
        at = text_skip_space(at);
        size_t length = strcspn(at, ",");
        int64_t number;
        if (!text_to_int(arena_strndup(arena, at, length), &number))
            return error_set(err, ERROR_USAGE, "--apply takes numbers from the report, such as 1,3");
        LIST_ADD(*out, number);
        at = at[length] ? at + length + 1 : NULL;
    }
    return true;
}

static void add_diff(struct answer *answer, const struct instructions_change *change)
{
    struct buf diff = {0};
    instructions_add_diff(&diff, change);
    const char *rest = buf_text(&diff), *line;
    for (size_t length; text_next_line(&rest, &line, &length);)
        answer_add_styled(answer, *line == '+' ? STYLE_GOOD : STYLE_MUTED, "%.*s\n", (int)length, line);
    buf_release(&diff);
}

static void add_file(struct answer *answer, const char *root, const struct file_change *file, bool is_rehearsal)
{
    const char *path = arena_adopt(&answer->arena, path_join(root, file->file));
    if (answer->rows) {
        struct row_writer *rows = answer->rows;
        row_text(rows, "file", path);
        row_int(rows, "lines", (int64_t)file->new_lines);
        row_text(rows, "text", arena_strndup(&answer->arena, buf_text(&file->after) + file->start, file->added));
        row_bool(rows, "written", file->new_lines && !is_rehearsal);
        row_end(rows);
    } else if (!file->new_lines) {
        buf_printf(&answer->text, "The instructions say that already; %s is unchanged.\n", path);
    } else {
        buf_printf(&answer->text, "%s %s to %s%s.\n", is_rehearsal ? "Would add" : "Added",
                   number_of((int64_t)file->new_lines, "line").text, file->creates ? "a new file, " : "", path);
    }
}

static void add_change(struct answer *answer, const struct instructions_change *change, bool is_rehearsal)
{
    if (!answer->rows && change->new_lines) {
        add_diff(answer, change);
        buf_putc(&answer->text, '\n');
    }
    LIST_EACH (const struct file_change, file, change->files)
        add_file(answer, change->root, file, is_rehearsal);
}

static bool answer_improve(const struct question *question, struct answer *answer, struct error *err)
{
    const char *choice = question_argument(question, "apply");
    if (!choice)
        return answer_advice(question, ADVICE_IMPROVE, answer, err);

    bool is_rehearsal = question_argument(question, "dry-run");
    struct numbers chosen = {0};
    struct advice_report report = {0};
    struct instructions_change change = {0};
    bool ok = parse_choice(choice, &answer->arena, &chosen, err) &&
              advice_for_question(question, ADVICE_IMPROVE, &report, err) &&
              instructions_choose(&report, &chosen, &change, err) &&
              (is_rehearsal ? instructions_plan : instructions_write)(&change, err);
    if (ok)
        add_change(answer, &change, is_rehearsal);
    instructions_change_release(&change);
    advice_report_release(&report);
    LIST_RELEASE(chosen);
    return ok;
}

static const struct parameter PARAMETERS[] = {
    {.name = "apply",
     .value = "N,…",
     .help = "Write these proposals to the instructions",
     .flags = PARAMETER_LIST | PARAMETER_FOR_PERSONS},
    {.name = "dry-run", .help = "With --apply, show the change and write nothing", .flags = PARAMETER_FOR_PERSONS},
    {0},
};

const struct report improve_report = {
    .name = "improve",
    .summary = "Propose lines for this repository's instructions",
    .details =
        "Corrections that you made, and commands that failed and then worked another way, in at least two "
        "sessions. A chosen line goes where the agents that needed it will read it, into the fewest of "
        "{instruction files}. A file is made only for an agent that loads none, and never where it would hide another.",
    .parameters = PARAMETERS,
    .flags = REPORT_TAKES_FILTERS | REPORT_HAS_JSON,
    .prompt.title = "Improve instructions",
    .prompt.description =
        "Propose lines for this repository's agent instructions, from repeated corrections and failures.",
    .prompt.request =
        "Improve this repository's instructions for agents. Compare these proposals with the instructions as they "
        "stand, word the useful ones well, and show me the change before you write it.",
    .answer = answer_improve,
};
