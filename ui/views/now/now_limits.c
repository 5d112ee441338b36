#include "ui/views/now/now_limits.h"

#include "store/util/text.h"

#include <string.h>

enum {
    BADGE_CELLS = 9,
    WIDTH_FOR_BAR = 72
};

static void add_use(struct line *line, const struct gauge_words *words, int width)
{
    static const unsigned STYLES[] = {ROLE_CHART, ROLE_WARNING, ROLE_ERROR};
    if (words->filled != UNKNOWN && width >= WIDTH_FOR_BAR) {
        line_repeat(line, STYLES[words->level], "━", words->filled);
        line_repeat(line, ROLE_BORDER, "─", GAUGE_BAR_CELLS - words->filled);
        line_add(line, ROLE_TEXT, " ");
    }
    line_add(line, words->level == LEVEL_FINE ? ROLE_TEXT : STYLES[words->level], words->use);
    line_add_fact(line, ROLE_MUTED, words->reset);
}

void now_add_limits(struct rows *rows, const struct gauges *gauges, const char *home, int64_t now_ms, int width)
{
    if (!gauges->count)
        return;
    struct arena arena = {0};
    int window_cells = 0;
    LIST_EACH (const struct gauge, gauge, *gauges) {
        const char *window = gauge_words(gauge, now_ms, &arena).window;
        window_cells = MAX(window_cells, text_width(window, strlen(window)));
    }
    rows_add_heading(rows, "Plans");
    rows->target = (struct target){0};
    rows->rest = REST_HERE;
    LIST_EACH (const struct gauge, gauge, *gauges) {
        struct gauge_words words = gauge_words(gauge, now_ms, &arena);
        struct line *line = rows_add(rows), age = {0};
        line_add_column(line, role_of_agent(gauge->source), agent_of(gauge->source).badge, BADGE_CELLS);
        line_add_column(line, ROLE_TEXT, words.window, MIN(window_cells, width / 4));
        line_add(line, ROLE_TEXT, "  ");
        add_use(line, &words, width);
        if (gauge->home) {
            line_add(line, ROLE_MUTED, " · ");
            line_add_path(line, ROLE_MUTED, gauge->home, home);
        }
        line_add(&age, ROLE_MUTED, words.age);
        line_justify(line, &age, width);
    }
    if (gauges->wants_status_line) {
        rows->rest = REST_ABOVE;
        rows_add_text(rows, ROLE_MUTED,
                      arena_printf(&arena, "%s's shares need its status line: see `daybook setup`.",
                                   agent_of(gauges->wants_status_line).name),
                      0, width);
    }
    arena_release(&arena);
}
