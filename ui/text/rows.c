#include "ui/text/rows.h"

#include "store/util/text.h"

struct line *rows_add(struct rows *rows)
{
    LIST_ADD(*rows, (struct row){.target = rows->target, .rest = rows->rest});
    return &LIST_LAST(*rows)->line;
}

void rows_add_gap(struct rows *rows)
{
    if (!rows->count || (LIST_LAST(*rows)->rest == REST_NEVER && !LIST_LAST(*rows)->line.cells))
        return;
    rows_add(rows);
    LIST_LAST(*rows)->rest = REST_NEVER;
}

void rows_add_heading(struct rows *rows, const char *text)
{
    rows_add_gap(rows);
    line_add(rows_add(rows), ROLE_HEADING, text);
    LIST_LAST(*rows)->rest = REST_NEVER;
}

/* How many bytes go on the next row: up to a space or a wide character where there is one, and never none. */
static size_t next_break(const char *text, size_t length, int cells)
{
    size_t fitting = text_fit(text, length, cells, NULL);
    int32_t character;
    if (!fitting)
        return text_decode(text, length, &character);
    if (fitting == length)
        return length;
    size_t indentation = (size_t)(text_skip_space(text) - text);
    for (size_t at = fitting; at > indentation; at = text_floor(text, at - 1)) {
        text_decode(text + at, length - at, &character);
        if (character == ' ' || (at == fitting && text_character_width(character) == 2))
            return at;
    }
    return fitting;
}

void rows_wrap_after(struct rows *rows, const struct line *first, const struct line *rest, const struct line *text,
                     int width)
{
    const char *bytes = buf_text(&text->text);
    size_t at = 0, length = text->text.length;
    do {
        struct line *line = rows_add(rows);
        const struct line *prefix = at ? rest : first;
        if (prefix)
            line_add_window(line, prefix, 0, width * 2 / 3);
        size_t end = at < length ? at + next_break(bytes + at, length - at, MAX(width - line->cells, 1)) : at;
        line_add_part(line, text, at, end);
        at = (size_t)(text_skip_space(bytes + end) - bytes);
    } while (at < length);
}

void rows_wrap(struct rows *rows, struct line *text, int hang, int width)
{
    struct line indent = {0};
    line_pad(&indent, hang);
    size_t first = rows->count;
    rows_wrap_after(rows, NULL, &indent, text, width);
    for (size_t i = first + 1; i < rows->count && rows->rest == REST_HERE; i++)
        rows->items[i].rest = REST_ABOVE;
    line_release(&indent);
    line_release(text);
}

void rows_add_text(struct rows *rows, unsigned style, const char *text, int indent, int width)
{
    const char *start;
    for (size_t length; text_next_line(&text, &start, &length);) {
        struct line line = {0};
        line_pad(&line, indent);
        line_add_bytes(&line, style, start, length);
        rows_wrap(rows, &line, indent, width);
    }
}

enum role role_of_diff_line(const char *line)
{
    return *line == '+' ? ROLE_ADDED : *line == '-' ? ROLE_REMOVED : *line == '@' ? ROLE_ACCENT : ROLE_TEXT;
}

void rows_release(struct rows *rows)
{
    LIST_EACH (struct row, row, *rows)
        line_release(&row->line);
    free(rows->items);
    *rows = (struct rows){0};
}
