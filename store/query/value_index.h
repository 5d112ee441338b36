/* Which rows may have a value in one column. It keeps only a key of each value, so it may also name rows that do not.
 */
#pragma once

#include "store/util/db.h"

enum value_kind {
    VALUE_TEXT,
    VALUE_NUMBER,
    VALUE_INSTANT,
};

struct indexed_row {
    int64_t key, row;
};

struct value_index {
    enum value_kind kind;
    LIST(struct indexed_row) rows;
};

/* Places in a list, without `end`. */
struct place_range {
    size_t start, end;
};

/* Add every row, sort, and then search as often as wanted. NULL equals nothing. */
void value_index_add(struct value_index *index, sqlite3_value *value, int64_t row);
void value_index_sort(struct value_index *index);
/* Where in `rows` they are. */
struct place_range value_index_search(const struct value_index *index, sqlite3_value *value);
void value_index_release(struct value_index *index);
