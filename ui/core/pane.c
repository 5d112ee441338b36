#include "ui/core/pane.h"

enum {
    SIDEWAYS_STEP = 12,
    SCROLL_MARGIN = 2
};

size_t pane_count(const struct pane *pane)
{
    return pane->format_row ? pane->count : pane->rows.count;
}

int pane_width(const struct pane *pane)
{
    return MAX(pane->area.width - 2, 1);
}

static size_t height_of(const struct pane *pane)
{
    return (size_t)MAX(pane->area.height, 1);
}

/* The caller releases its line. */
static struct row copy_row(const struct pane *pane, size_t index)
{
    struct row row = {0};
    if (index >= pane_count(pane))
        return row;
    if (pane->format_row) {
        pane->format_row(pane->context, index, pane_width(pane), &row);
    } else {
        row = (struct row){.target = pane->rows.items[index].target, .rest = pane->rows.items[index].rest};
        line_append(&row.line, &pane->rows.items[index].line);
    }
    return row;
}

static struct row row_without_text(const struct pane *pane, size_t index)
{
    struct row row = copy_row(pane, index);
    line_release(&row.line);
    return row;
}

static enum row_rest rest_of(const struct pane *pane, size_t index)
{
    return row_without_text(pane, index).rest;
}

struct target pane_target(const struct pane *pane)
{
    return row_without_text(pane, pane->cursor).target;
}

/* Looks no further than a screen, so that no text is skipped unseen. */
static bool find_rest(const struct pane *pane, size_t from, int direction, size_t *out)
{
    size_t index = from;
    for (size_t step = 0; index < pane_count(pane); step++, index += (size_t)direction)
        if (rest_of(pane, index) == REST_HERE || step + 1 >= MAX(height_of(pane), 4)) {
            *out = index;
            return true;
        }
    return false;
}

static size_t selection_end(const struct pane *pane)
{
    size_t end = pane->cursor + 1;
    while (end < pane->cursor + height_of(pane) && rest_of(pane, end) == REST_ABOVE)
        end++;
    return end;
}

static size_t last_top(const struct pane *pane)
{
    return pane_count(pane) - MIN(pane_count(pane), height_of(pane));
}

static void show_cursor(struct pane *pane, size_t margin)
{
    size_t height = height_of(pane), end = selection_end(pane);
    margin = MIN(margin, (height - (end - pane->cursor)) / 2);
    if (end + margin > pane->top + height)
        pane->top = end + margin - height;
    if (pane->cursor < pane->top + margin)
        pane->top = pane->cursor - MIN(pane->cursor, margin);
    pane->top = MIN(pane->top, last_top(pane));
}

static void settle(struct pane *pane, size_t index, int direction)
{
    pane->cursor = index = MIN(index, pane_count(pane) - (pane_count(pane) > 0));
    if (!find_rest(pane, index, direction, &pane->cursor))
        find_rest(pane, index, -direction, &pane->cursor);
}

void pane_select(struct pane *pane, size_t index)
{
    settle(pane, index, rest_of(pane, index) == REST_ABOVE ? -1 : 1);
    show_cursor(pane, 0);
}

void pane_reveal(struct pane *pane, size_t index, int above)
{
    pane->top = index - MIN(index, (size_t)MAX(above, 0));
    pane_select(pane, index);
}

static size_t moved(size_t index, int distance, size_t most)
{
    return MIN(distance < 0 ? index - MIN(index, (size_t)-distance) : index + (size_t)distance, most);
}

void pane_scroll(struct pane *pane, int distance)
{
    pane->top = moved(pane->top, distance, last_top(pane));
    size_t bottom = pane->top + height_of(pane) - 1;
    if (pane->cursor < pane->top)
        settle(pane, pane->top, 1);
    else if (selection_end(pane) > bottom + 1)
        settle(pane, bottom - (rest_of(pane, bottom + 1) == REST_ABOVE && bottom > pane->top), -1);
}

static void step(struct pane *pane, int distance)
{
    size_t last = pane_count(pane) - (pane_count(pane) > 0), from = pane->cursor;
    if (abs(distance) > 1)
        pane->top = moved(pane->top, distance, last_top(pane));
    settle(pane, moved(from, distance, last), distance < 0 ? -1 : 1);
    /* Past the last row that takes the cursor there may be more to read. */
    if (pane->cursor == from)
        pane->top = distance < 0 ? 0 : last_top(pane);
    show_cursor(pane, SCROLL_MARGIN);
}

static void scroll_sideways(struct pane *pane, int distance)
{
    int widest = 0;
    for (size_t index = pane->top; index < pane->top + height_of(pane); index++) {
        struct row row = copy_row(pane, index);
        widest = MAX(widest, row.line.cells);
        line_release(&row.line);
    }
    pane->left = MAX(MIN(pane->left + distance, widest - pane_width(pane)), 0);
}

bool pane_move(struct pane *pane, enum action action)
{
    int page = MAX(pane->area.height - 1, 1), half = MAX(page / 2, 1), all = (int)pane_count(pane) + 2;
    const int distances[ACTION_COUNT] = {
        [ACTION_DOWN] = 1,         [ACTION_UP] = -1,         [ACTION_PAGE_DOWN] = page, [ACTION_PAGE_UP] = -page,
        [ACTION_HALF_DOWN] = half, [ACTION_HALF_UP] = -half, [ACTION_BOTTOM] = all,     [ACTION_TOP] = -all,
    };
    if (distances[action])
        step(pane, distances[action]);
    else if (pane->wide && (action == ACTION_LEFT || action == ACTION_RIGHT))
        scroll_sideways(pane, action == ACTION_LEFT ? -SIDEWAYS_STEP : SIDEWAYS_STEP);
    else
        return false;
    return true;
}

bool pane_find(struct pane *pane, const struct pattern *pattern, int direction)
{
    size_t count = pane_count(pane), index = direction > 0 ? selection_end(pane) - 1 : pane->cursor;
    for (size_t tried = 0; tried < count; tried++) {
        index = (index + count + (size_t)direction) % count;
        struct row row = copy_row(pane, index);
        line_highlight(&row.line, pattern);
        bool matches = line_has_match(&row.line);
        line_release(&row.line);
        if (!matches)
            continue;
        pane->cursor = index;
        if (row.rest == REST_ABOVE)
            settle(pane, index, -1);
        show_cursor(pane, SCROLL_MARGIN);
        return true;
    }
    return false;
}

void pane_draw(struct pane *pane, bool focused, const struct pattern *found)
{
    if (pane->cursor >= pane_count(pane) || (!pane->cursor && rest_of(pane, 0) != REST_HERE))
        settle(pane, pane->cursor, 1);
    show_cursor(pane, 0);
    size_t end = selection_end(pane);
    for (int y = 0; y < pane->area.height && pane->top + (size_t)y < pane_count(pane); y++) {
        size_t index = pane->top + (size_t)y;
        struct row row = copy_row(pane, index);
        bool selected = index >= pane->cursor && index < end && (focused || !pane->aside);
        bool quiet = pane->prose || row.rest == REST_NEVER;
        selected &= row.line.cells || row.rest != REST_NEVER;
        struct line shown = {0};
        line_add(&shown, focused ? ROLE_FOCUS : ROLE_ACCENT, selected && focused == quiet ? "▌" : " ");
        line_highlight(&row.line, found);
        line_clip(&row.line, pane->left + pane_width(pane));
        line_add_window(&shown, &row.line, pane->left, pane_width(pane));
        line_release(&row.line);
        if (selected && focused && !quiet)
            canvas_put_selected(pane->area, y, &shown);
        else
            canvas_put(pane->area, y, &shown);
    }
}

void pane_release(struct pane *pane)
{
    rows_release(&pane->rows);
    pane->count = pane->unread_above = pane->unread_below = pane->cursor = pane->top = 0;
    pane->left = 0;
}
