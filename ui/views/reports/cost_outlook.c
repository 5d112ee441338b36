#include "ui/views/reports/cost_outlook.h"

#include "store/util/text.h"

#include <math.h>

enum {
    GAUGE_CELLS = 10,
    LEAST_HEIGHT = 8, /* below it, the table needs every row */
};

static void put_line(struct line *line, struct rect *area)
{
    if (!line->cells || area->height < LEAST_HEIGHT) {
        line_release(line);
        return;
    }
    struct rect row = rect_inset(rect_take_top(area, 1), 1, 0);
    line_clip(line, row.width);
    canvas_put(row, 0, line);
}

static unsigned style_of(const struct budget *budget)
{
    if (budget->used > budget->limit)
        return ROLE_ERROR;
    return budget->heading_for > budget->limit ? ROLE_WARNING : ROLE_GOOD;
}

static void add_budget(struct line *line, const struct budget *budget)
{
    unsigned style = style_of(budget);
    int filled = (int)lround((double)GAUGE_CELLS * fmin(budget->used / budget->limit, 1));
    line_printf(line, ROLE_MUTED, "%s budget ", time_local(time_now(), "%b").text);
    line_repeat(line, style, "█", filled);
    line_repeat(line, ROLE_BORDER, "─", GAUGE_CELLS - filled);
    line_printf(line, style | STYLE_BOLD, " %s", budget_share_text(budget).text);
    line_add_fact(line, ROLE_TEXT, budget_use_text(budget).text);
    line_add_fact(line, ROLE_MUTED, "heading for ");
    line_add(line, style, budget_heading_text(budget).text);
}

void cost_outlook_draw(const struct cost_change *change, const struct budgets *budgets, struct rect *area)
{
    struct buf text = {0};
    struct line line = {0};
    if (change)
        cost_change_add_text(change, &text);
    else
        buf_puts(&text, "Comparing with the period before" ELLIPSIS);
    unsigned style = ROLE_TEXT;
    if (!change || isnan(change->factor))
        style = ROLE_MUTED;
    line_add(&line, style, buf_text(&text));
    buf_release(&text);
    put_line(&line, area);
    for (const struct budget *budget = budgets->of; budget < budgets->of + BUDGET_UNIT_COUNT; budget++) {
        line = (struct line){0};
        if (budget->limit > 0)
            add_budget(&line, budget);
        put_line(&line, area);
    }
}
