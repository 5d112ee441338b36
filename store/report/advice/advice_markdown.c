#include "store/report/advice/advice.h"

#include "store/report/markdown.h"
#include "store/util/number.h"

#include <math.h>

enum {
    QUOTE_CHARACTERS = 100
};

void advice_add_saving(struct buf *out, int64_t tokens, double usd)
{
    if (tokens > 0)
        buf_printf(out, "%s tokens%s", number_short(tokens).text, isnan(usd) ? "" : ", ");
    if (!isnan(usd))
        buf_puts(out, number_dollars(usd).text);
}

static void add_paragraph(struct buf *out, const char *label, const char *text)
{
    if (!text)
        return;
    buf_printf(out, "\n%s", label);
    markdown_add_text(out, text, SIZE_MAX);
    buf_putc(out, '\n');
}

static void add_evidence(struct buf *out, const struct advice *advice, int first_turn)
{
    buf_putc(out, '\n');
    LIST_EACH (const struct evidence, evidence, advice->evidence) {
        buf_puts(out, "- ");
        markdown_add_text(out, evidence->quote, QUOTE_CHARACTERS);
        buf_printf(out, " (turn %d of ", evidence->turn + first_turn);
        markdown_add_code(out, evidence->session_id, SIZE_MAX);
        buf_puts(out, ")\n");
    }
    if (advice->occurrences > advice->evidence.count)
        buf_printf(out, "- and %zu more\n", advice->occurrences - advice->evidence.count);
}

/* The line is Markdown itself, and is shown exactly as it would be written. */
static void add_proposal(struct buf *out, const struct advice *advice, int first_turn)
{
    buf_printf(out, "\n## %d. ", advice->number);
    markdown_add_text(out, advice->finding, SIZE_MAX);
    buf_puts(out, "\n\n");
    char *line = xformat("- %s", advice->title);
    markdown_add_fenced(out, "", "markdown", line);
    free(line);
    add_evidence(out, advice, first_turn);
}

static void add_tip(struct buf *out, const struct advice *advice, int first_turn)
{
    buf_printf(out, "\n## %d. ", advice->number);
    markdown_add_text(out, advice->title, SIZE_MAX);
    if (advice->tokens_saved != UNKNOWN) {
        buf_puts(out, " (");
        advice_add_saving(out, advice->tokens_saved, advice->usd_saved);
        buf_putc(out, ')');
    }
    buf_putc(out, '\n');
    add_paragraph(out, "", advice->finding);
    add_paragraph(out, "**Try:** ", advice->action);
    if (advice->file_path) {
        buf_putc(out, '\n');
        markdown_add_code(out, advice->file_path, SIZE_MAX);
        buf_puts(out, "\n\n");
        markdown_add_fenced(out, "", "markdown", advice->file_text);
    }
    add_evidence(out, advice, first_turn);
}

static void add_how_to_apply(struct buf *out, const struct advice_report *report)
{
    buf_puts(out, "\nTo write lines");
    for (size_t i = 0; i < report->files.count; i++)
        buf_printf(out, "%s `%s`", i ? " and" : " to", report->files.items[i]);
    buf_printf(out, ", run `daybook improve` again with `--apply %d`", report->items.items[0].number);
    if (report->items.count > 1)
        buf_printf(out, " or `--apply %d,%d`", report->items.items[0].number, LIST_LAST(report->items)->number);
    buf_putc(out, '.');
    buf_puts(out, report->commands.count ? " A new file will start with commands that worked:\n\n" : "\n");
    struct buf commands = {0};
    LIST_EACH (const char *, command, report->commands)
        buf_printf(&commands, "- %s\n", *command);
    if (commands.length)
        markdown_add_fenced(out, "", "markdown", commands.data);
    buf_release(&commands);
}

void advice_add_markdown(struct buf *out, const struct advice_report *report)
{
    buf_puts(out, "# ");
    markdown_add_text(out, report->title, SIZE_MAX);
    buf_printf(out, "\n\n%s.\n", report->scope);
    add_paragraph(out, "", report->left_out);
    LIST_EACH (const struct advice, advice, report->items)
        (report->topic == ADVICE_IMPROVE ? add_proposal : add_tip)(out, advice, report->first_turn);
    add_paragraph(out, "", report->shortfall);
    if (report->root && report->items.count)
        add_how_to_apply(out, report);
    buf_puts(out, report->notes.count && report->items.count ? "\n---\n" : "");
    LIST_EACH (const char *, note, report->notes)
        add_paragraph(out, "", *note);
}
