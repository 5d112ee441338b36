#include "store/record/fields.h"

#include <limits.h>

double field_get_double(const struct field *field, const void *record)
{
    const void *member = (const char *)record + field->offset;
    return *(const double *)member;
}

void field_set_double(const struct field *field, void *record, double value)
{
    void *member = (char *)record + field->offset;
    *(double *)member = value;
}

int64_t field_get_int(const struct field *field, const void *record)
{
    const void *member = (const char *)record + field->offset;
    if (field->type == FIELD_BOOL)
        return *(const bool *)member;
    if (field->type == FIELD_INT || field->type == FIELD_NAME)
        return *(const int *)member;
    return *(const int64_t *)member;
}

static bool has_name_for(const char *const names[], int64_t value)
{
    for (int i = 0; names[i]; i++)
        if (i == value)
            return true;
    return false;
}

void field_set_int(const struct field *field, void *record, int64_t value)
{
    void *member = (char *)record + field->offset;
    if (field->type == FIELD_BOOL)
        *(bool *)member = value != 0;
    else if (field->type == FIELD_NAME)
        *(int *)member = has_name_for(field->names, value) ? (int)value : 0;
    else if (field->type == FIELD_INT)
        *(int *)member = value > INT_MIN && value < INT_MAX ? (int)value : field->absent;
    else
        *(int64_t *)member = value;
}

void fields_copy_text(const struct field *fields, void *record, struct arena *arena)
{
    for (const struct field *field = fields; field->name; field++)
        if (field->type == FIELD_TEXT)
            *field_text(field, record) = arena_strdup(arena, field_get_text(field, record));
}

static void write_integer(const struct field *field, int64_t value, struct buf *out)
{
    if (field->type == FIELD_NAME) {
        json_put_text(out, field->name, field->names[value]);
        return;
    }
    if (value == field->absent)
        return;
    if (field->type == FIELD_BOOL)
        json_put_bool(out, field->name, true);
    else if (field->type == FIELD_TIME)
        json_put_time(out, field->name, value);
    else
        json_put_int(out, field->name, value);
}

static void write_field(const struct field *field, const void *record, struct buf *out)
{
    if (field->type == FIELD_TEXT) {
        if (field_get_text(field, record))
            json_put_text(out, field->name, field_get_text(field, record));
    } else if (field->type == FIELD_DOUBLE) {
        if (field_get_double(field, record) != 0)
            json_put_number(out, field->name, field_get_double(field, record));
    } else {
        write_integer(field, field_get_int(field, record), out);
    }
}

void fields_write(const struct field *fields, const void *record, struct buf *out)
{
    for (const struct field *field = fields; field->name; field++)
        if (field->uses & FIELD_IN_FILES)
            write_field(field, record, out);
}

static void read_field(const struct field *field, const cJSON *value, void *record, struct arena *arena)
{
    switch (field->type) {
    case FIELD_TEXT:
        *field_text(field, record) = arena_strdup(arena, json_text(value, ""));
        break;
    case FIELD_INT:
    case FIELD_LONG:
        field_set_int(field, record, json_int(value, "", field->absent));
        break;
    case FIELD_DOUBLE:
        field_set_double(field, record, json_number(value, "", 0));
        break;
    case FIELD_BOOL:
        field_set_int(field, record, json_true(value, ""));
        break;
    case FIELD_TIME:
        field_set_int(field, record, json_time(value, ""));
        break;
    case FIELD_NAME:
        field_set_int(field, record, name_index(field->names, json_text(value, "")));
        break;
    }
}

void fields_read(const struct field *fields, const cJSON *object, void *record, struct arena *arena)
{
    for (const struct field *field = fields; field->name; field++)
        if (field->uses & FIELD_IN_FILES)
            read_field(field, json_get(object, field->name), record, arena);
}
