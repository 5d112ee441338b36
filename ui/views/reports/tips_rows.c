#include "ui/views/reports/tips_rows.h"

#include "store/util/number.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <math.h>

enum {
    INDENT = 3,
    PROSE_WIDTH = 116,
    BAR_CELLS = 10,
    WIDTH_FOR_TITLES = 70,
    WIDTH_FOR_BARS = 74,
    FIGURE_CELLS = 7,
    AGE_CELLS = 3,
};

bool tips_is_ticked(const struct map *ticks, const struct advice *advice)
{
    int64_t ticked = 0;
    return map_get(ticks, hash_text(advice->title), &ticked) && ticked;
}

static void add_prose(struct rows *rows, const char *label, unsigned style, const char *text, int width)
{
    struct line line = {0};
    line_pad(&line, INDENT);
    line_add(&line, ROLE_GOOD | STYLE_BOLD, label);
    int hang = line.cells;
    line_add(&line, style, text);
    rows_wrap(rows, &line, hang, MIN(width, PROSE_WIDTH));
}

/* Against the first, which is the largest. Dollars and tokens cannot share a scale. */
static double share_of_largest(const struct advice_report *report, const struct advice *advice)
{
    const struct advice *first = report->items.items;
    if (first->usd_saved > 0)
        return isnan(advice->usd_saved) ? 0 : fmin(1, advice->usd_saved / first->usd_saved);
    return first->tokens_saved > 0 ? fmin(1, (double)advice->tokens_saved / (double)first->tokens_saved) : 0;
}

static void add_title(struct rows *rows, const struct advice_report *report, const struct advice *advice, bool ticked,
                      int width)
{
    struct line title = {0}, right = {0};
    line_printf(&title, ROLE_ACCENT | STYLE_BOLD, "%-*d", INDENT, advice->number);
    if (report->topic == ADVICE_IMPROVE)
        line_add(&title, ticked ? ROLE_GOOD | STYLE_BOLD : ROLE_MUTED, ticked ? "[x] " : "[ ] ");
    int hang = title.cells;
    line_add(&title, ROLE_TITLE | STYLE_BOLD, advice->title);
    if (report->topic == ADVICE_COST) {
        struct buf saving = {0};
        advice_add_saving(&saving, advice->tokens_saved, advice->usd_saved);
        line_add(&right, ROLE_COST | STYLE_BOLD, buf_text(&saving));
        buf_release(&saving);
        if (width >= WIDTH_FOR_BARS) {
            int filled = (int)ceil(share_of_largest(report, advice) * (double)BAR_CELLS);
            line_add(&right, ROLE_TEXT, " ");
            line_repeat(&right, ROLE_CHART, "━", filled);
            line_repeat(&right, ROLE_MUTED, "─", BAR_CELLS - filled);
        }
        line_justify(&title, &right, width);
    }
    rows_wrap(rows, &title, hang, width);
}

static void add_file(struct rows *rows, const struct advice *advice, int width)
{
    struct line *name = rows_add(rows), edge = {0};
    line_pad(name, INDENT);
    line_add(name, ROLE_BORDER, "╭ ");
    line_add_clipped(name, ROLE_LINK, advice->file_path, width - name->cells);
    line_pad(&edge, INDENT);
    line_add(&edge, ROLE_BORDER, "│ ");
    const char *rest = advice->file_text, *start;
    for (size_t length; text_next_line(&rest, &start, &length);) {
        struct line line = {0};
        line_add_bytes(&line, ROLE_CODE, start, length);
        rows_wrap_after(rows, &edge, &edge, &line, MIN(width, PROSE_WIDTH));
        line_release(&line);
    }
    line_release(&edge);
}

static void add_evidence(struct rows *rows, const struct evidence *evidence, bool is_costed, int width)
{
    rows->target.session_id = evidence->session_id;
    rows->target.turn = evidence->turn;
    struct line *line = rows_add(rows), right = {0};
    line_pad(line, INDENT);
    line_add(line, ROLE_MUTED, "▸ ");
    int title_cells = width >= WIDTH_FOR_TITLES ? width / 4 : 0;

    if (title_cells)
        line_add_column(&right, ROLE_MUTED, evidence->session_title, title_cells);
    line_printf(&right, ROLE_MUTED, "  turn %-3d", evidence->turn + 1);
    if (!isnan(evidence->usd_saved))
        line_add_column(&right, ROLE_COST, number_dollars(evidence->usd_saved).text, -FIGURE_CELLS);
    else if (evidence->tokens_saved != UNKNOWN)
        line_add_column(&right, ROLE_COST, number_short(evidence->tokens_saved).text, -FIGURE_CELLS);
    else
        line_add_column(&right, ROLE_MUTED, time_age(evidence->time_ms, time_now()).text,
                        is_costed ? -FIGURE_CELLS : -AGE_CELLS);
    line_add_clipped(line, ROLE_TEXT | STYLE_ITALIC, evidence->quote, width - line->cells - right.cells - 2);
    line_justify(line, &right, width);
}

static void add_advice(struct rows *rows, const struct advice_report *report, const struct advice *advice, bool ticked,
                       int width)
{
    rows_add_gap(rows);
    const struct evidence *first = advice->evidence.items;
    rows->target = (struct target){
        .session_id = first->session_id, .turn = first->turn, .item = (int)(advice - report->items.items) + 1};
    rows->rest = REST_HERE;
    add_title(rows, report, advice, ticked, width);
    rows->rest = REST_NEVER;
    add_prose(rows, NULL, ROLE_TEXT, advice->finding, width);
    if (advice->action)
        add_prose(rows, "→ ", ROLE_GOOD, advice->action, width);
    rows->rest = REST_HERE;
    if (advice->file_path)
        add_file(rows, advice, width);
    LIST_EACH (const struct evidence, evidence, advice->evidence)
        add_evidence(rows, evidence, report->topic == ADVICE_COST, width);
    rows->rest = REST_NEVER;
    if (advice->occurrences > advice->evidence.count)
        line_printf(rows_add(rows), ROLE_MUTED, "%*sand %zu more", INDENT + 2, "",
                    advice->occurrences - advice->evidence.count);
}

static void add_remark(struct rows *rows, unsigned style, const char *text, int width)
{
    rows_add_gap(rows);
    rows_add_text(rows, style, text, 0, MIN(width, PROSE_WIDTH));
}

void tips_add_rows(struct rows *rows, const struct advice_report *report, const struct map *ticks, int width)
{
    rows->rest = REST_NEVER;
    struct line *heading = rows_add(rows);
    /* The tab says "Tips" already. */
    line_add_clipped(heading, ROLE_HEADING, report->topic == ADVICE_TIPS ? NULL : report->title, width);
    if (report->left_out)
        rows_add_text(rows, ROLE_MUTED, report->left_out, 0, width);
    LIST_EACH (const struct advice, advice, report->items)
        add_advice(rows, report, advice, tips_is_ticked(ticks, advice), width);
    rows->target = (struct target){0};
    rows->rest = report->items.count ? REST_HERE : REST_NEVER;
    if (report->shortfall)
        add_remark(rows, report->items.count ? ROLE_MUTED : ROLE_TEXT, report->shortfall, width);
    LIST_EACH (const char *, note, report->notes)
        add_remark(rows, ROLE_MUTED, *note, width);
}
