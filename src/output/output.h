/* All that commands print goes through here, where history's text is made harmless. */
#pragma once

#include "src/command.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_MUTED,
    STYLE_HEADING,
    STYLE_MATCH,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
};

/* Cleaned, and coloured only on a terminal without NO_COLOR. */
PRINTF_LIKE(2, 3) void print_styled(enum style style, const char *format, ...);
void print_text(const char *text);
/* For bytes that are safe already: JSON from our writer, CSV, a page. */
void print_raw(const struct buf *bytes);
/* One line on stderr, after "daybook: ". */
PRINTF_LIKE(1, 2) void print_warning(const char *format, ...);
/* Whether anything was printed yet. */
bool output_has_begun(void);
/* Flushes, and gives the errno of the first write that failed, else 0. */
int output_finish(void);
/* Cells of the terminal on stdout, or 0 if it is none. */
int output_width(void);
/* Asks on the terminal. False without one, and for anything but yes. */
bool confirm(const char *question);

/* Streams rows as a JSON array of objects or as CSV. Give every row the same fields in the same order.
 * In CSV, text that a spreadsheet would run as a formula gets a leading quote. */
struct rows {
    enum output_format format;
    struct buf row, header;
    size_t count, fields;
};

struct rows rows_begin(enum output_format format);
/* Optional: lets CSV have its header when there are no rows. */
void rows_name_columns(struct rows *rows, const struct strings *names);
void row_text(struct rows *rows, const char *name, const char *text); /* NULL is null */
void row_int(struct rows *rows, const char *name, int64_t number);
void row_count(struct rows *rows, const char *name, int64_t number);         /* negative is null */
void row_number_or_null(struct rows *rows, const char *name, double number); /* NaN is null */
void row_bool(struct rows *rows, const char *name, bool value);
void row_time(struct rows *rows, const char *name, int64_t ms);
void row_strings(struct rows *rows, const char *name, const struct strings *strings);
void row_json(struct rows *rows, const char *name, const char *json); /* an array or object */
/* The columns of the public table `sessions`, and `turns`. */
void row_session_columns(struct rows *rows, const struct session *session);
/* As rows_name_columns, for those and `more`, which may be NULL and ends with NULL. */
void rows_name_session_columns(struct rows *rows, const char *const more[]);
void row_end(struct rows *rows);
void rows_end(struct rows *rows);
