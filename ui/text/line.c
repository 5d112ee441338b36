#include "ui/text/line.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <math.h>
#include <string.h>

enum {
    TAB_STOP = 4,
    MOST_HIGHLIGHTS = 1000
};

static void add_clean(struct line *line, unsigned style, const char *text, size_t length)
{
    if (!length)
        return;
    buf_add(&line->text, text, length);
    line->cells += text_width(text, length);
    if (line->stretches.count && LIST_LAST(line->stretches)->style == style)
        LIST_LAST(line->stretches)->end = line->text.length;
    else
        LIST_ADD(line->stretches, (struct stretch){line->text.length, style});
}

void line_add_bytes(struct line *line, unsigned style, const char *text, size_t length)
{
    struct buf clean = {0};
    text_add_clean(&clean, text, length);
    for (const char *at = buf_text(&clean); *at;) {
        size_t plain = strcspn(at, "\t\n");
        add_clean(line, style, at, plain);
        at += plain;
        if (*at)
            add_clean(line, style, "    ", *at++ == '\t' ? (size_t)(TAB_STOP - line->cells % TAB_STOP) : 1);
    }
    buf_release(&clean);
}

void line_add(struct line *line, unsigned style, const char *text)
{
    if (text)
        line_add_bytes(line, style, text, strlen(text));
}

static void add_and_release(struct line *line, unsigned style, struct buf *text)
{
    line_add_bytes(line, style, buf_text(text), text->length);
    buf_release(text);
}

void line_printf(struct line *line, unsigned style, const char *format, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    add_and_release(line, style, &text);
}

void line_repeat(struct line *line, unsigned style, const char *text, int times)
{
    struct buf all = {0};
    buf_repeat(&all, text, MAX(times, 0));
    add_and_release(line, style, &all);
}

void line_add_fact(struct line *line, unsigned style, const char *text)
{
    if (line->cells && text_or(text, NULL))
        line_add(line, ROLE_MUTED, " · ");
    line_add(line, style, text);
}

void line_add_clipped(struct line *line, unsigned style, const char *text, int cells)
{
    struct buf clipped = {0};
    text_add_clipped(&clipped, text, cells);
    add_and_release(line, style, &clipped);
}

void line_add_column(struct line *line, unsigned style, const char *text, int cells)
{
    struct buf clipped = {0};
    int end = line->cells + abs(cells), used = text_add_clipped(&clipped, text, abs(cells));
    if (cells < 0)
        line_pad(line, end - used);
    add_and_release(line, style, &clipped);
    line_pad(line, end);
}

void line_add_path(struct line *line, unsigned style, const char *path, const char *home)
{
    const char *below = path ? path_below(home, path) : NULL;
    line_add(line, style, !below ? "" : *below ? "~/" : "~");
    line_add(line, style, below ? below : path);
}

void line_add_bar(struct line *line, unsigned style, double fraction, int cells)
{
    int end = line->cells + cells;
    line_repeat(line, style, "━", fraction > 0 ? (int)ceil(fmin(fraction, 1) * cells) : 0);
    line_pad(line, end);
}

static size_t stretch_at(const struct line *line, size_t offset)
{
    size_t low = 0, high = line->stretches.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (line->stretches.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void line_add_part(struct line *line, const struct line *from, size_t start, size_t end)
{
    for (size_t i = stretch_at(from, start); start < end && i < from->stretches.count; i++) {
        size_t stop = MIN(end, from->stretches.items[i].end);
        add_clean(line, from->stretches.items[i].style, from->text.data + start, stop - start);
        start = stop;
    }
}

void line_append(struct line *line, const struct line *more)
{
    line_add_part(line, more, 0, more->text.length);
}

void line_add_window(struct line *line, const struct line *from, int skip, int cells)
{
    const char *text = buf_text(&from->text);
    int skipped = 0;
    size_t start = skip > 0 ? text_fit(text, from->text.length, skip, &skipped) : 0;
    if (skipped < skip && start < from->text.length) {
        /* The edge falls inside a wide character. */
        start = text_fit(text, from->text.length, skip + 1, &skipped);
        line_pad(line, line->cells + skipped - skip);
        cells -= MAX(skipped - skip, 0);
    }
    if (cells > 0)
        line_add_part(line, from, start, start + text_fit(text + start, from->text.length - start, cells, NULL));
}

void line_pad(struct line *line, int cells)
{
    if (cells > line->cells)
        line_repeat(line, ROLE_TEXT, " ", cells - line->cells);
}

static void replace(struct line *line, const struct line *with)
{
    struct line old = *line;
    *line = *with;
    line_release(&old);
}

void line_clip(struct line *line, int cells)
{
    if (line->cells <= cells)
        return;
    struct line kept = {0};
    line_add_window(&kept, line, 0, cells - 1);
    if (cells > 0)
        line_add(&kept, kept.stretches.count ? LIST_LAST(kept.stretches)->style : ROLE_TEXT, ELLIPSIS);
    replace(line, &kept);
}

void line_justify(struct line *line, struct line *right, int cells)
{
    line_clip(right, cells);
    line_clip(line, cells - right->cells - (right->cells > 0));
    line_pad(line, cells - right->cells);
    line_append(line, right);
    line_release(right);
}

void line_mark(struct line *line, const struct spans *spans)
{
    if (!spans->count)
        return;
    struct line marked = {0};
    size_t at = 0;
    LIST_EACH (const struct span, span, *spans) {
        if (span->start < at || span->end < span->start || span->end > line->text.length)
            continue;
        line_add_part(&marked, line, at, span->start);
        add_clean(&marked, ROLE_MATCH, buf_text(&line->text) + span->start, span->end - span->start);
        at = span->end;
    }
    line_add_part(&marked, line, at, line->text.length);
    replace(line, &marked);
}

void line_highlight(struct line *line, const struct pattern *pattern)
{
    struct spans spans = {0};
    if (pattern && pattern->terms.count && line->text.length)
        pattern_find(pattern, line->text.data, line->text.length, MOST_HIGHLIGHTS, &spans);
    line_mark(line, &spans);
    LIST_RELEASE(spans);
}

bool line_has_match(const struct line *line)
{
    LIST_EACH (const struct stretch, stretch, line->stretches)
        if (stretch->style == ROLE_MATCH)
            return true;
    return false;
}

void line_release(struct line *line)
{
    buf_release(&line->text);
    free(line->stretches.items);
    *line = (struct line){0};
}
