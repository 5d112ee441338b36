/* For agents, so turns count from 0, as get_session takes them. */
#include "store/report/origin/origin.h"

#include "store/report/markdown.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

enum {
    TITLE_LIMIT = 100,
    PROMPT_LIMIT = 600
};

static void add_origin(struct buf *out, const struct origin *origin)
{
    buf_puts(out, "\n**");
    markdown_add_text(out, origin->title, TITLE_LIMIT);
    buf_printf(out, "** (%s)\n\n- Session: ", BASIS_NAMES[origin->basis]);
    markdown_add_code(out, origin->session_id, SIZE_MAX);
    if (origin->turn != NO_TURN)
        buf_printf(out, ", turn %d", origin->turn);
    buf_puts(out, ", ");
    markdown_add_text(out, agent_of(origin->source).name, TITLE_LIMIT);
    buf_printf(out, ", %s\n", time_local(origin->time_ms, "%Y-%m-%d %H:%M").text);
}

static void add_prompt(struct buf *out, const struct origin *origin)
{
    if (text_is_blank(origin->prompt))
        return;
    char *prompt = text_line(origin->prompt, PROMPT_LIMIT);
    buf_putc(out, '\n');
    markdown_add_quote(out, "", prompt);
    free(prompt);
}

void blame_add_markdown(struct buf *out, const struct blame_report *report)
{
    struct buf *places = xcalloc(report->origins.count + 1, sizeof *places); /* the first is for no origin */
    for (size_t i = 0, length; i < report->lines.count; i += length) {
        const struct blame_line *line = &report->lines.items[i];
        struct buf *place = &places[line->origin + 1];
        length = blame_run_length(report, i);
        buf_printf(place, "%s%d", place->length ? ", " : "", line->number);
        if (length > 1)
            buf_printf(place, "-%zu", (size_t)line->number + length - 1);
        buf_printf(place, line->commit ? " (%.7s)" : " (%s)", text_or(line->commit, "not committed"));
    }
    buf_puts(out, "## ");
    markdown_add_text(out, report->path, SIZE_MAX);
    buf_putc(out, '\n');
    for (size_t i = 0; i < report->origins.count; i++) {
        add_origin(out, &report->origins.items[i]);
        buf_printf(out, "- Lines: %s\n", buf_text(&places[i + 1]));
        add_prompt(out, &report->origins.items[i]);
        buf_release(&places[i + 1]);
    }
    if (places[0].length)
        buf_printf(out, "\nNo session is known for lines: %s\n", places[0].data);
    buf_release(&places[0]);
    free(places);
}

void commit_add_markdown(struct buf *out, const struct commit_report *report)
{
    const struct commit *commit = &report->commit;
    buf_printf(out, "## Commit %.7s\n", commit->hash);
    if (commit->message) {
        buf_putc(out, '\n');
        markdown_add_quote(out, "", commit->message);
        buf_putc(out, '\n');
        markdown_add_text(out, commit->author_name, TITLE_LIMIT);
        buf_printf(out, ", %s\n", time_local(commit->committed_ms, "%Y-%m-%d %H:%M").text);
    }
    LIST_EACH (const struct origin, origin, report->origins) {
        add_origin(out, origin);
        LIST_EACH (const char *, file, origin->files) {
            buf_puts(out, "- Changed ");
            markdown_add_code(out, *file, SIZE_MAX);
            buf_putc(out, '\n');
        }
        buf_puts(out, origin->committed ? "- Made the commit\n" : "");
        add_prompt(out, origin);
    }
    buf_puts(out, report->origins.count ? "" : "\nNo session is known to be behind this commit.\n");
}
