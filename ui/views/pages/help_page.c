/* The keys as they are bound, and the search grammar. */
#include "ui/views/pages/pages.h"

enum {
    KEY_COLUMN = 18,
    WIDTH_FOR_TWO_COLUMNS = 140,
    GUTTER = 2,
};

const struct hint PAGE_HINTS[] = {
    {ACTION_BACK, "back"}, {ACTION_DOWN, "down"}, {ACTION_UP, "up"}, {ACTION_SEARCH, "find"}, {0}};

static void add_entry(struct rows *rows, const char *keys, const char *help, int width)
{
    struct line line = {0};
    line_printf(&line, ROLE_KEY, "  %s ", keys);
    line_pad(&line, KEY_COLUMN);
    line_add(&line, ROLE_TEXT, help);
    rows_wrap(rows, &line, KEY_COLUMN, width);
}

static void add_sections(const struct view *view, struct rows *rows, int width)
{
    static const char *const GRAMMAR[][2] = {
        {"retry loop", "Both words, anywhere in a session; the last may go on"},
        {"\"retry loop\"", "That phrase"},
        {"-flaky", "Without this word"},
        {"a OR b", "Either word"},
        {"repo: branch:", "Part of the repository's or the branch's name"},
        {"agent: device:", "One agent, or one machine"},
        {"file: ref:", "A file that it touched; a commit, pull request or issue"},
        {"tag: is:starred", "What you marked; also is:archived"},
        {"is:running is:waiting", "Sessions whose client runs, or waits for you"},
        {"since: until:", "24h, 3d, 1mo, friday, last-week, 2026-11 or 2026-12-01"},
    };
    for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
        struct buf keys = {0};
        for (int i = 0; i < KEYS_PER_ACTION && view_keymap(view)->keys[action][i]; i++)
            buf_join(&keys, " ", key_label(view_keymap(view)->keys[action][i]).text);
        if (ACTIONS[action].section)
            rows_add_heading(rows, ACTIONS[action].section);
        if (keys.length)
            add_entry(rows, buf_text(&keys), ACTIONS[action].help, width);
        buf_release(&keys);
    }
    rows_add_heading(rows, "In the search box");
    for (size_t i = 0; i < COUNT_OF(GRAMMAR); i++)
        add_entry(rows, GRAMMAR[i][0], GRAMMAR[i][1], width);
}

/* The first row of the section that starts nearest to the middle. A gap is above it. */
static size_t middle_section(const struct rows *rows)
{
    size_t best = rows->count;
    for (size_t i = 1; i < rows->count; i++)
        if (!rows->items[i - 1].line.cells && MAX(i, rows->count - i) < MAX(best, rows->count - best))
            best = i;
    return best;
}

static void layout(struct view *view, struct rows *rows, int width)
{
    /* A bar would select two entries at once. */
    view->pane.prose = width >= WIDTH_FOR_TWO_COLUMNS;
    if (!view->pane.prose) {
        add_sections(view, rows, width);
        return;
    }
    struct rows column = {0};
    add_sections(view, &column, width / 2 - GUTTER);
    size_t split = middle_section(&column);
    for (size_t left = 0, right = split; left + 1 < split || right < column.count; left++, right++) {
        struct line *line = rows_add(rows);
        if (left < split)
            line_append(line, &column.items[left].line);
        line_pad(line, width / 2);
        if (right < column.count)
            line_append(line, &column.items[right].line);
    }
    rows_release(&column);
}

const struct view_ops help_view = {.name = "Keys", .scopes = SCOPE_PAGE, .hints = PAGE_HINTS, .layout = layout};
