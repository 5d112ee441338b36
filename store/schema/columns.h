/* Records to rows and back, by their field tables. SQL asks for the lists of columns by name: see sql_names.h. */
#pragma once

#include "store/record/fields.h"
#include "store/util/db.h"

/* Each adds a list with commas. `table` is the table's name in the statement, or NULL. */
void columns_add_selected(struct buf *sql, const struct field *fields, const char *table);
void columns_add_inserted(struct buf *sql, const struct field *fields);
void columns_add_parameters(struct buf *sql, const struct field *fields);
void columns_add_public(struct buf *sql, const struct field *fields);
/* An expression for the name of an enumerated value. */
void columns_add_spelling(struct buf *sql, const char *value, const char *const names[]);

/* Resets the statement, binds the record to the {parameters} that come first in it, and `more` to those after. */
void columns_bind(struct stmt *stmt, const struct field *fields, const void *record, const struct db_value *more);
/* Fills in the record from a row that starts with its {columns}. */
void columns_read(const struct stmt *row, const struct field *fields, void *record, struct arena *arena);
/* The place in such a row of what was selected next. */
int columns_count(const struct field *fields);
