/* All that commands print goes through here, where history's text is made harmless. */
#pragma once

#include "store/ops/answer.h"
#include "store/ops/rows.h"
#include "store/record/history.h"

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

/* Rows that go to standard output. */
struct row_writer rows_begin(enum output_format format);
/* The columns of the public table `sessions`, and `turns`. */
void row_session_columns(struct row_writer *rows, const struct session *session);
/* As rows_name_columns, for those and `more`, which may be NULL and ends with NULL. */
void rows_name_session_columns(struct row_writer *rows, const char *const more[]);
