#include "ui/widgets/chart.h"

#include <math.h>
#include <string.h>

enum {
    SCALE_CELLS = 10,
    AXIS_ROWS = 2,
    WIDEST_SLOT = 8,
};

size_t chart_capacity(struct rect area)
{
    return (size_t)MAX(area.width - SCALE_CELLS, 1);
}

static void thin_out(struct chart *chart, size_t capacity)
{
    size_t count = chart->bars.count;
    if (count <= capacity)
        return;
    for (size_t kept = 0; kept < capacity; kept++) {
        struct bar merged = {0};
        for (size_t i = kept * count / capacity; i < (kept + 1) * count / capacity; i++) {
            const struct bar *bar = &chart->bars.items[i];
            merged = (struct bar){fmax(merged.value, bar->value), merged.selected || bar->selected,
                                  bar->mark ? bar->mark : merged.mark};
        }
        chart->bars.items[kept] = merged;
    }
    chart->bars.count = capacity;
}

/* Where there is no room for gaps between the bars, they share the whole width. */
static void spread(struct chart *chart, size_t capacity)
{
    size_t count = chart->bars.count;
    if (count * 2 <= capacity)
        return;
    while (chart->bars.count < capacity)
        LIST_ADD(chart->bars, (struct bar){0});
    for (size_t cell = capacity; cell-- > 0;) {
        size_t from = cell * count / capacity;
        chart->bars.items[cell] = chart->bars.items[from];
        if ((cell + 1) * count / capacity == from)
            chart->bars.items[cell].mark = NULL;
    }
}

/* `level` counts rows from the axis up. */
static void add_bars(struct line *line, const struct chart *chart, int slot, double eighths_per_unit, int level)
{
    static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    LIST_EACH (const struct bar, bar, chart->bars) {
        int eighths = bar->value > 0 ? (int)fmax(round(bar->value * eighths_per_unit), 1) : 0;
        line_repeat(line, bar->selected ? ROLE_COST : ROLE_CHART, BLOCKS[MAX(MIN(eighths - 8 * level, 8), 0)],
                    slot - (slot > 1));
        line_add(line, ROLE_TEXT, slot > 1 ? " " : "");
    }
}

static void draw_axis(const struct chart *chart, struct rect area, int slot)
{
    struct line axis = {0}, names = {0}, last = {0};
    line_pad(&axis, SCALE_CELLS - 1);
    line_add(&axis, ROLE_BORDER, "╰");
    LIST_EACH (const struct bar, bar, chart->bars) {
        int before = (slot - 1) / 2 - (slot > 2 && slot % 2);
        line_repeat(&axis, ROLE_BORDER, "─", before);
        line_add(&axis, bar->mark ? ROLE_BRANCH | STYLE_BOLD : ROLE_BORDER, bar->mark ? bar->mark : "─");
        line_repeat(&axis, ROLE_BORDER, "─", slot - before - 1);
    }
    int end = axis.cells, caption = (int)strlen(chart->caption.text);
    line_pad(&names, SCALE_CELLS);
    line_add(&names, ROLE_MUTED, chart->first.text);
    line_add(&last, ROLE_MUTED, chart->bars.count > 1 ? chart->last.text : "");
    bool between = names.cells + caption + last.cells + 4 <= end;
    if (between) {
        line_pad(&names, names.cells + (end - names.cells - last.cells - caption) / 2);
        line_add(&names, ROLE_MUTED, chart->caption.text);
    }
    line_justify(&names, &last, MAX(end, names.cells + last.cells + 1));
    if (!between)
        line_printf(&names, ROLE_MUTED, "   %s", chart->caption.text);
    canvas_put(area, area.height - 2, &axis);
    canvas_put(area, area.height - 1, &names);
}

void chart_draw(struct chart *chart, struct rect area)
{
    thin_out(chart, chart_capacity(area));
    spread(chart, chart_capacity(area));
    double tallest = 0;
    LIST_EACH (const struct bar, bar, chart->bars)
        tallest = fmax(tallest, bar->value);
    int slot = (int)MIN(chart_capacity(area) / MAX(chart->bars.count, 1), WIDEST_SLOT), rows = area.height - AXIS_ROWS;
    for (int row = 0; row < rows; row++) {
        bool ticked = row == 0 || (rows >= 6 && row == rows / 2);
        struct line line = {0};
        line_add_column(&line, ROLE_MUTED, ticked ? chart->format(tallest * (rows - row) / rows).text : "",
                        2 - SCALE_CELLS);
        line_add(&line, ROLE_BORDER, " │");
        add_bars(&line, chart, slot, tallest > 0 ? 8 * rows / tallest : 0, rows - 1 - row);
        canvas_put(area, row, &line);
    }
    draw_axis(chart, area, slot);
    LIST_RELEASE(chart->bars);
}
