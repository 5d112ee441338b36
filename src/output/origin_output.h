/* How `blame` and `commit` show a turn. */
#pragma once

#include "src/output/output.h"
#include "store/report/origin/origin.h"

void row_origin_columns(struct rows *rows, const struct origin *origin);
/* Starts rows whose CSV has the origin's columns and then `more`, which ends with NULL, even when there are none. */
struct rows origin_rows_begin(enum output_format format, const char *const more[]);
/* Its title after `label`, where it is, how it is known, and its prompt. */
void print_origin(const char *label, const struct origin *origin, struct arena *arena);
