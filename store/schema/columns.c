#include "store/schema/columns.h"

#include "store/util/text.h"

static const char *column_of(const struct field *field)
{
    return text_or(field->column, field->member);
}

void columns_add_selected(struct buf *sql, const struct field *fields, const char *table)
{
    const char *separator = "";
    for (const struct field *field = fields; field->name; field++) {
        if (!(field->uses & FIELD_SELECTED))
            continue;
        buf_puts(sql, separator);
        if (table) {
            buf_puts(sql, table);
            buf_putc(sql, '.');
        }
        buf_puts(sql, column_of(field));
        separator = ", ";
    }
}

void columns_add_inserted(struct buf *sql, const struct field *fields)
{
    const char *separator = "";
    for (const struct field *field = fields; field->name; field++) {
        if (!(field->uses & FIELD_INSERTED))
            continue;
        buf_printf(sql, "%s%s", separator, column_of(field));
        separator = ", ";
    }
}

void columns_add_parameters(struct buf *sql, const struct field *fields)
{
    const char *separator = "";
    for (const struct field *field = fields; field->name; field++) {
        if (!(field->uses & FIELD_INSERTED))
            continue;
        buf_printf(sql, "%s?", separator);
        separator = ", ";
    }
}

static void add_public_value(struct buf *sql, const struct field *field)
{
    if (field->type == FIELD_TIME)
        buf_printf(sql, "iso_time(%s) COLLATE instant", column_of(field));
    else if (field->type == FIELD_NAME)
        columns_add_spelling(sql, column_of(field), field->names);
    else
        buf_puts(sql, column_of(field));
}

void columns_add_public(struct buf *sql, const struct field *fields)
{
    const char *separator = "";
    for (const struct field *field = fields; field->name; field++) {
        if (!(field->uses & FIELD_IN_VIEW))
            continue;
        buf_puts(sql, separator);
        add_public_value(sql, field);
        buf_printf(sql, " AS %s", field->name);
        separator = ", ";
    }
}

void columns_add_spelling(struct buf *sql, const char *value, const char *const names[])
{
    buf_printf(sql, "CASE %s", value);
    for (int i = 0; names[i]; i++)
        buf_printf(sql, " WHEN %d THEN '%s'", i, names[i]);
    buf_puts(sql, " END");
}

static struct db_value value_of(const struct field *field, const void *record)
{
    if (field->type == FIELD_TEXT)
        return db_text(field_get_text(field, record));
    if (field->type == FIELD_DOUBLE)
        return db_double(field_get_double(field, record));
    if (field->absent < 0)
        return db_int_or_null(field_get_int(field, record));
    return db_int(field_get_int(field, record));
}

void columns_bind(struct stmt *stmt, const struct field *fields, const void *record, const struct db_value *more)
{
    int position = 1;
    stmt_reset(stmt);
    for (const struct field *field = fields; field->name; field++) {
        if (!(field->uses & FIELD_INSERTED))
            continue;
        struct db_value value = value_of(field, record);
        stmt_bind_at(stmt, position++, &value);
    }
    for (; more->type != DB_END; more++)
        stmt_bind_at(stmt, position++, more);
}

static void read_column(const struct stmt *row, int column, const struct field *field, void *record,
                        struct arena *arena)
{
    if (field->type == FIELD_TEXT)
        *field_text(field, record) = stmt_copy(row, column, arena);
    else if (field->type == FIELD_DOUBLE)
        field_set_double(field, record, stmt_double(row, column));
    else if (field->absent)
        field_set_int(field, record, stmt_int_or(row, column, field->absent));
    else
        field_set_int(field, record, stmt_int(row, column));
}

void columns_read(const struct stmt *row, const struct field *fields, void *record, struct arena *arena)
{
    int column = 0;
    for (const struct field *field = fields; field->name; field++)
        if (field->uses & FIELD_SELECTED)
            read_column(row, column++, field, record, arena);
}

int columns_count(const struct field *fields)
{
    int count = 0;
    for (const struct field *field = fields; field->name; field++)
        if (field->uses & FIELD_SELECTED)
            count++;
    return count;
}
