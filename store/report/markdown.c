#include "store/report/markdown.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

static bool is_alphanumeric(char byte)
{
    return (unsigned char)byte < 0x80 && isalnum((unsigned char)byte);
}

static bool opens_block(const char *line, const char *at)
{
    bool before_space = !at[1] || at[1] == ' ';
    if (at == line && *at == '#')
        return at[1] == '#' || before_space;
    if (at == line && strchr("-+=", *at))
        return at[1] == *at || at[1] == ' ';
    if (at == line)
        return *at == '>';
    return strchr(".)", *at) && before_space && at - line <= 9 && line + strspn(line, "0123456789") == at;
}

/* `last_tilde` is there because one ~ alone strikes nothing through. */
static bool could_be_markup(const char *line, const char *at, const char *last_tilde)
{
    switch (*at) {
    case '_':
        return at == line || !is_alphanumeric(at[-1]) || !is_alphanumeric(at[1]);
    case '<':
        return at[1] && at[1] != ' ' && at[1] != '$';
    case '&':
        return at[1] == '#' || is_alphanumeric(at[1]);
    case '~':
        return at != last_tilde;
    default:
        return strchr("\\`*[]|", *at) || opens_block(line, at);
    }
}

void markdown_add_text(struct buf *out, const char *text, size_t limit)
{
    char *line = text_line(text, limit);
    const char *last_tilde = strrchr(line, '~');
    for (const char *at = line; *at; at++) {
        if (could_be_markup(line, at, last_tilde))
            buf_putc(out, '\\');
        buf_putc(out, *at);
    }
    free(line);
}

void markdown_add_code(struct buf *out, const char *text, size_t limit)
{
    char *line = text_line(text, limit);
    int ticks = text_longest_run(line, '`') + 1;
    const char *padding = ticks > 1 ? " " : "";
    buf_repeat(out, "`", ticks);
    buf_printf(out, "%s%s%s", padding, text_or(line, " "), padding);
    buf_repeat(out, "`", ticks);
    free(line);
}

void markdown_add_link(struct buf *out, const char *label, const char *url)
{
    bool linked = text_starts_with(url, "https://") || text_starts_with(url, "http://");
    buf_puts(out, linked ? "[" : "");
    markdown_add_text(out, label, SIZE_MAX);
    if (!linked)
        return;
    buf_puts(out, "](");
    path_add_encoded(out, url, ":/?#=&%+,~");
    buf_putc(out, ')');
}

static char *cleaned(const char *text)
{
    struct buf clean = {0};
    text = text_or(text, "");
    text_add_clean(&clean, text, strlen(text));
    return buf_detach(&clean);
}

void markdown_add_quote(struct buf *out, const char *indent, const char *text)
{
    char *clean = cleaned(text);
    const char *rest = clean, *start;
    for (size_t length; text_next_line(&rest, &start, &length);) {
        char *line = xstrndup(start, length);
        buf_printf(out, "%s>%s", text_or(indent, ""), text_is_blank(line) ? "" : " ");
        markdown_add_text(out, line, SIZE_MAX);
        buf_putc(out, '\n');
        free(line);
    }
    free(clean);
}

void markdown_add_fenced(struct buf *out, const char *indent, const char *language, const char *text)
{
    char *clean = cleaned(text);
    int ticks = MAX(text_longest_run(clean, '`') + 1, 3);
    buf_puts(out, indent);
    buf_repeat(out, "`", ticks);
    buf_printf(out, "%s\n", text_or(language, ""));
    const char *rest = clean, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        buf_puts(out, length ? indent : "");
        buf_add(out, line, length);
        buf_putc(out, '\n');
    }
    buf_puts(out, indent);
    buf_repeat(out, "`", ticks);
    buf_putc(out, '\n');
    free(clean);
}

void markdown_table_add(struct markdown_table *table, const char *text)
{
    struct buf cell = {0};
    markdown_add_text(&cell, text, SIZE_MAX);
    LIST_ADD(table->cells, buf_detach(&cell));
}

static int cell_width(const char *cell)
{
    return text_width(cell, strlen(cell));
}

static void add_rule(const struct markdown_table *table, const int *widths, struct buf *out)
{
    for (size_t column = 0; column < table->column_count; column++) {
        buf_puts(out, "| ");
        buf_repeat(out, "-", widths[column] - 1);
        buf_puts(out, column < table->text_columns ? "- " : ": ");
    }
    buf_puts(out, "|\n");
}

void markdown_table_finish(struct markdown_table *table, struct buf *out)
{
    size_t columns = table->column_count;
    int *widths = xcalloc(columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        int width = cell_width(table->cells.items[i]);
        widths[i % columns] = MAX(widths[i % columns], MAX(width, 4));
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t column = i % columns;
        int padding = widths[column] - cell_width(table->cells.items[i]);
        buf_puts(out, "| ");
        buf_repeat(out, " ", column < table->text_columns ? 0 : padding);
        buf_puts(out, table->cells.items[i]);
        buf_repeat(out, " ", column < table->text_columns ? padding : 0);
        buf_puts(out, column + 1 < columns ? " " : " |\n");
        if (i + 1 == columns)
            add_rule(table, widths, out);
        free(table->cells.items[i]);
    }
    free(widths);
    LIST_RELEASE(table->cells);
}
