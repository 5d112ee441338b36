/* Rows as JSON or CSV. */
#include "src/output/output.h"

#include "store/util/json.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

struct rows rows_begin(enum output_format format)
{
    return (struct rows){.format = format};
}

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
    buf_puts(out, is_formula ? "\"'" : quoted ? "\"" : "");
    for (size_t length; *text; text += length) {
        length = *text == '"' ? 1 : strcspn(text, "\"");
        buf_add(out, text, length);
        buf_puts(out, *text == '"' ? "\"" : "");
    }
    buf_puts(out, quoted ? "\"" : "");
    buf_release(&clean);
}

void rows_name_columns(struct rows *rows, const struct strings *names)
{
    for (size_t i = 0; rows->format == FORMAT_CSV && i < names->count; i++) {
        buf_puts(&rows->header, i ? "," : "");
        add_csv_text(&rows->header, names->items[i]);
    }
}

/* True if the value is to be written as JSON. */
static bool begin_field(struct rows *rows, const char *name)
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

void row_text(struct rows *rows, const char *name, const char *text)
{
    if (begin_field(rows, name))
        json_put_text(&rows->row, name, text);
    else
        add_csv_text(&rows->row, text);
}

static void row_literal(struct rows *rows, const char *name, const char *literal)
{
    if (begin_field(rows, name))
        json_put_raw(&rows->row, name, literal);
    else
        buf_puts(&rows->row, strcmp(literal, "null") == 0 ? "" : literal);
}

void row_int(struct rows *rows, const char *name, int64_t number)
{
    row_literal(rows, name, number_plain(number).text);
}

void row_count(struct rows *rows, const char *name, int64_t number)
{
    if (number < 0)
        row_text(rows, name, NULL);
    else
        row_int(rows, name, number);
}

void row_number_or_null(struct rows *rows, const char *name, double number)
{
    struct buf digits = {0};
    json_put_number(&digits, NULL, number);
    row_literal(rows, name, buf_text(&digits));
    buf_release(&digits);
}

void row_bool(struct rows *rows, const char *name, bool value)
{
    row_literal(rows, name, value ? "true" : "false");
}

void row_time(struct rows *rows, const char *name, int64_t ms)
{
    row_text(rows, name, ms ? time_iso(ms).text : NULL);
}

void row_strings(struct rows *rows, const char *name, const struct strings *strings)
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

void row_json(struct rows *rows, const char *name, const char *json)
{
    if (begin_field(rows, name))
        json_put_raw(&rows->row, name, text_or(json, "null"));
    else
        add_csv_text(&rows->row, json);
}

void row_session_columns(struct rows *rows, const struct session *session)
{
    row_text(rows, "id", session->id);
    row_text(rows, "cwd", session->cwd);
    row_text(rows, "repository", session->repository);
    row_text(rows, "branch", session->branch);
    row_text(rows, "host_type", session->host_type);
    row_text(rows, "summary", session->summary);
    row_text(rows, "agent_name", session->agent_name);
    row_text(rows, "agent_description", session->agent_description);
    row_time(rows, "created_at", session->created_ms);
    row_time(rows, "updated_at", session->updated_ms);
    row_text(rows, "title", session->title);
    row_text(rows, "source", session->source);
    row_text(rows, "provider", session->provider);
    row_text(rows, "device", session->device);
    row_text(rows, "parent_id", session->parent_id);
    row_text(rows, "forked_from", session->forked_from);
    row_int(rows, "archived", session->archived);
    row_int(rows, "starred", session->starred);
    row_int(rows, "turns", session->turn_count);
}

void rows_name_session_columns(struct rows *rows, const char *const more[])
{
    row_session_columns(rows, &(struct session){0});
    for (; more && *more; more++)
        row_text(rows, *more, NULL);
    buf_truncate(&rows->row, 0);
    rows->fields = 0;
}

static void print_csv_line(struct buf *line)
{
    buf_putc(line, '\n');
    print_raw(line);
}

void row_end(struct rows *rows)
{
    if (rows->format == FORMAT_CSV) {
        if (!rows->count)
            print_csv_line(&rows->header);
        print_csv_line(&rows->row);
    } else {
        print_text(rows->count ? ",\n" : "[\n");
        buf_puts(&rows->row, rows->fields ? "}" : "{}");
        print_raw(&rows->row);
    }
    buf_truncate(&rows->row, 0);
    rows->fields = 0;
    rows->count++;
}

void rows_end(struct rows *rows)
{
    if (rows->format != FORMAT_CSV)
        print_text(rows->count ? "\n]\n" : "[]\n");
    else if (!rows->count && rows->header.length)
        print_csv_line(&rows->header);
    buf_release(&rows->row);
    buf_release(&rows->header);
}
