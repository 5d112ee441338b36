#include "store/ops/rows.h"

#include "store/util/json.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

static void add_csv_text(struct buf *out, const char *text)
{
    struct buf clean = {0};
    text_add_clean(&clean, text, strlen(text_or(text, "")));
    text = buf_text(&clean);
    const char *first = text_skip_space(text);
    /* Spreadsheets also take the wide forms of these signs. */
    bool is_formula = *text == '\t' || (*first && strchr("=+-@", *first)) || text_starts_with(first, "＝") ||
                      text_starts_with(first, "＋") || text_starts_with(first, "－") || text_starts_with(first, "＠");
    bool quoted = is_formula || text[strcspn(text, ",;\"\n\t")];
    if (quoted)
        buf_putc(out, '"');
    if (is_formula)
        buf_putc(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            buf_putc(out, '"');
        buf_putc(out, *text);
    }
    if (quoted)
        buf_putc(out, '"');
    buf_release(&clean);
}

void rows_name_columns(struct row_writer *rows, const struct strings *names)
{
    for (size_t i = 0; rows->format == FORMAT_CSV && i < names->count; i++) {
        buf_puts(&rows->header, i ? "," : "");
        add_csv_text(&rows->header, names->items[i]);
    }
}

void rows_name_column_list(struct row_writer *rows, const char *const names[])
{
    struct strings list = {0};
    for (; *names; names++)
        LIST_ADD(list, *names);
    rows_name_columns(rows, &list);
    LIST_RELEASE(list);
}

/* True if the value is to be written as JSON. */
static bool begin_field(struct row_writer *rows, const char *name)
{
    bool is_json = rows->format != FORMAT_CSV, first = rows->fields++ == 0;
    if (is_json && first)
        json_begin_object(&rows->row, NULL);
    if (!is_json && !rows->count) {
        buf_truncate(&rows->header, first ? 0 : rows->header.length);
        buf_puts(&rows->header, first ? "" : ",");
        add_csv_text(&rows->header, name);
    }
    buf_puts(&rows->row, is_json || first ? "" : ",");
    return is_json;
}

void row_text(struct row_writer *rows, const char *name, const char *text)
{
    if (begin_field(rows, name))
        json_put_text(&rows->row, name, text);
    else
        add_csv_text(&rows->row, text);
}

static void row_literal(struct row_writer *rows, const char *name, const char *literal)
{
    if (begin_field(rows, name))
        json_put_raw(&rows->row, name, literal);
    else
        buf_puts(&rows->row, strcmp(literal, "null") == 0 ? "" : literal);
}

void row_int(struct row_writer *rows, const char *name, int64_t number)
{
    row_literal(rows, name, number_plain(number).text);
}

void row_count(struct row_writer *rows, const char *name, int64_t number)
{
    if (number < 0)
        row_text(rows, name, NULL);
    else
        row_int(rows, name, number);
}

void row_number_or_null(struct row_writer *rows, const char *name, double number)
{
    struct buf digits = {0};
    json_put_number(&digits, NULL, number);
    row_literal(rows, name, buf_text(&digits));
    buf_release(&digits);
}

void row_bool(struct row_writer *rows, const char *name, bool value)
{
    row_literal(rows, name, value ? "true" : "false");
}

void row_time(struct row_writer *rows, const char *name, int64_t ms)
{
    row_text(rows, name, ms ? time_iso(ms).text : NULL);
}

void row_strings(struct row_writer *rows, const char *name, const struct strings *strings)
{
    if (begin_field(rows, name)) {
        json_put_strings(&rows->row, name, strings);
        return;
    }
    struct buf joined = {0};
    LIST_EACH (const char *const, text, *strings)
        buf_join(&joined, "; ", *text);
    add_csv_text(&rows->row, joined.data);
    buf_release(&joined);
}

void row_json(struct row_writer *rows, const char *name, const char *json)
{
    if (begin_field(rows, name))
        json_put_raw(&rows->row, name, text_or(json, "null"));
    else
        add_csv_text(&rows->row, json);
}

static void write_text(const struct row_writer *rows, const char *text)
{
    rows->write(text, strlen(text));
}

static void write_csv_line(const struct row_writer *rows, struct buf *line)
{
    buf_putc(line, '\n');
    rows->write(line->data, line->length);
}

void row_end(struct row_writer *rows)
{
    if (rows->format == FORMAT_CSV) {
        if (!rows->count)
            write_csv_line(rows, &rows->header);
        write_csv_line(rows, &rows->row);
    } else {
        write_text(rows, rows->count ? ",\n" : "[\n");
        buf_puts(&rows->row, rows->fields ? "}" : "{}");
        rows->write(rows->row.data, rows->row.length);
    }
    buf_truncate(&rows->row, 0);
    rows->fields = 0;
    rows->count++;
}

void rows_end(struct row_writer *rows)
{
    if (rows->format != FORMAT_CSV)
        write_text(rows, rows->count ? "\n]\n" : "[]\n");
    else if (!rows->count && rows->header.length)
        write_csv_line(rows, &rows->header);
    rows_abandon(rows);
}

void rows_abandon(struct row_writer *rows)
{
    buf_release(&rows->row);
    buf_release(&rows->header);
}
