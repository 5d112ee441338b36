#include "store/ops/report.h"
#include "store/ops/rows.h"
#include "store/ops/session_id.h"
#include "store/report/diff/session_diff.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    WIDEST_NAME_COLUMN = 50
};

static void add_rows(struct row_writer *rows, const struct session_diff *diff, bool with_lines)
{
    rows_name_column_list(rows, NAMES("session_id", "path", "status", "added", "removed", "edits", "steps", "complete",
                                      "inferred", with_lines ? "diff" : NULL));
    LIST_EACH (const struct file_diff, file, diff->files) {
        row_text(rows, "session_id", diff->outline.session.id);
        row_text(rows, "path", file->path);
        row_text(rows, "status", FILE_FATE_NAMES[file->fate]);
        row_count(rows, "added", file->added);
        row_count(rows, "removed", file->removed);
        row_int(rows, "edits", file->edits);
        row_int(rows, "steps", (int64_t)file->patches.count);
        row_bool(rows, "complete", file_diff_is_complete(file));
        row_bool(rows, "inferred", file->by_shell || file->by_commit);
        if (with_lines) {
            struct buf text = {0};
            file_diff_write(diff, file, diff_sink_into(&text));
            row_text(rows, "diff", text.data);
            buf_release(&text);
        }
        row_end(rows);
    }
}

static const char *count_text(struct answer *answer, char sign, int64_t count)
{
    return count == UNKNOWN ? "?" : arena_printf(&answer->arena, "%c%s", sign, number_grouped(count).text);
}

static void add_stat(struct answer *answer, const struct session_diff *diff)
{
    int name_cells = 0;
    LIST_EACH (const struct file_diff, file, diff->files)
        name_cells = MAX(name_cells, MIN(text_width(file->name, strlen(file->name)), WIDEST_NAME_COLUMN));
    int added_cells = (int)strlen(count_text(answer, '+', diff->added));
    int removed_cells = (int)strlen(count_text(answer, '-', diff->removed));

    LIST_EACH (const struct file_diff, file, diff->files) {
        const char *name = arena_adopt(&answer->arena, text_line(file->name, SIZE_MAX));
        buf_printf(&answer->text, "%-9s %s", FILE_FATE_NAMES[file->fate], name);
        buf_repeat(&answer->text, " ", name_cells - text_width(name, strlen(name)));
        answer_add_styled(answer, STYLE_GOOD, "  %*s", added_cells, count_text(answer, '+', file->added));
        answer_add_styled(answer, STYLE_BAD, " %*s", removed_cells, count_text(answer, '-', file->removed));
        struct buf remark = {0};
        file_diff_add_remark(&remark, file);
        if (remark.length)
            answer_add_styled(answer, STYLE_MUTED, "  %s", remark.data);
        buf_release(&remark);
        buf_putc(&answer->text, '\n');
    }
    session_diff_add_summary(&answer->text, diff);
    buf_putc(&answer->text, '\n');
}

static void take_line(void *context, enum diff_line_kind kind, const char *line)
{
    static const enum style STYLES[] = {
        [DIFF_REMARK] = STYLE_WARNING, [DIFF_FILE_HEADING] = STYLE_STRONG, [DIFF_HUNK_HEADING] = STYLE_HEADING,
        [DIFF_CONTEXT] = STYLE_PLAIN,  [DIFF_ADDED] = STYLE_GOOD,          [DIFF_REMOVED] = STYLE_BAD,
    };
    answer_add_styled(context, STYLES[kind], "%s", line);
}

static bool answer_diff(const struct question *question, struct answer *answer, struct error *err)
{
    const char *id = session_find_id(question->query, question_argument(question, "id"), &answer->arena, err);
    if (!id)
        return false;
    struct session_diff diff;
    if (!session_diff_build(question->query, id, question_argument(question, "file"), &diff, err)) {
        session_diff_release(&diff);
        return false;
    }
    bool stat = question_argument(question, "stat") != NULL;
    if (answer->rows)
        add_rows(answer->rows, &diff, !stat);
    else if (!diff.files.count)
        answer_add_notice(answer, "session %s changed no file, as far as its log says",
                          session_short_id(id, &answer->arena));
    else if (stat)
        add_stat(answer, &diff);
    else
        session_diff_write(&diff, (struct diff_sink){take_line, answer});
    LIST_EACH (const char *const, notice, diff.notices)
        answer_add_notice(answer, "%s", *notice);
    session_diff_release(&diff);
    return true;
}

static const struct parameter PARAMETERS[] = {
    {.name = "id", .value = "ID", .flags = PARAMETER_OPERAND | PARAMETER_REQUIRED},
    {.name = "file", .value = "FILE", .flags = PARAMETER_OPERAND},
    {.name = "stat", .help = "Only count the lines of each file"},
    {0},
};

const struct report diff_report = {
    .name = "diff",
    .operands = "ID [FILE]",
    .fewest_operands = 1,
    .summary = "Show all that a session changed, as a unified diff",
    .details =
        "It is made from the session's log, subagents included, and not from the files as they are now. A file's "
        "edits are joined into one net change where the log allows it. Files that were changed through the "
        "shell are named, without their lines. FILE is a file or a folder.",
    .parameters = PARAMETERS,
    .flags = REPORT_HAS_JSON | REPORT_HAS_CSV,
    .answer = answer_diff,
};
