/* Streams rows as a JSON array of objects or as CSV. Give every row the same fields in the same order.
 * In CSV, text that a spreadsheet would run as a formula gets a leading quote. */
#pragma once

#include "store/util/buf.h"

enum output_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
};

struct row_writer {
    enum output_format format;
    void (*write)(const char *bytes, size_t length);
    struct buf row, header;
    size_t count, fields;
};

/* Optional: lets CSV have its header when there are no rows. */
void rows_name_columns(struct row_writer *rows, const struct strings *names);
void rows_name_column_list(struct row_writer *rows, const char *const names[]); /* ends with NULL */

void row_text(struct row_writer *rows, const char *name, const char *text); /* NULL is null */
void row_int(struct row_writer *rows, const char *name, int64_t number);
void row_count(struct row_writer *rows, const char *name, int64_t number);         /* negative is null */
void row_number_or_null(struct row_writer *rows, const char *name, double number); /* NaN is null */
void row_bool(struct row_writer *rows, const char *name, bool value);
void row_time(struct row_writer *rows, const char *name, int64_t ms);
void row_strings(struct row_writer *rows, const char *name, const struct strings *strings);
void row_json(struct row_writer *rows, const char *name, const char *json); /* an array or object */
void row_end(struct row_writer *rows);

/* Each releases the rows. The second writes no ending, for after a failure. */
void rows_end(struct row_writer *rows);
void rows_abandon(struct row_writer *rows);
