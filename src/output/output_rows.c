/* Rows on standard output, and a session's columns. */
#include "src/output/output.h"

#include "store/record/fields.h"

static void print_bytes(const char *bytes, size_t length)
{
    print_raw(&(struct buf){.data = (char *)bytes, .length = length});
}

struct row_writer rows_begin(enum output_format format)
{
    return (struct row_writer){.format = format, .write = print_bytes};
}

/* A flag is 0 or 1, as in the public table. */
static void row_field(struct row_writer *rows, const struct field *field, const void *record)
{
    if (field->type == FIELD_TEXT)
        row_text(rows, field->name, field_get_text(field, record));
    else if (field->type == FIELD_DOUBLE)
        row_number_or_null(rows, field->name, field_get_double(field, record));
    else if (field->type == FIELD_TIME)
        row_time(rows, field->name, field_get_int(field, record));
    else if (field->type == FIELD_NAME)
        row_text(rows, field->name, field->names[field_get_int(field, record)]);
    else if (field->absent < 0)
        row_count(rows, field->name, field_get_int(field, record));
    else
        row_int(rows, field->name, field_get_int(field, record));
}

void row_session_columns(struct row_writer *rows, const struct session *session)
{
    for (const struct field *field = SESSION_FIELDS; field->name; field++)
        if (field->uses & FIELD_PRINTED)
            row_field(rows, field, session);
}

void rows_name_session_columns(struct row_writer *rows, const char *const more[])
{
    row_session_columns(rows, &(struct session){0});
    for (; more && *more; more++)
        row_text(rows, *more, NULL);
    buf_truncate(&rows->row, 0);
    rows->fields = 0;
}
