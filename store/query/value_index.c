#include "store/query/value_index.h"

#include "store/util/map.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

/* Values that SQL finds equal get the same key: 5, 5.0 and '5' as numbers, and each spelling of an instant. */
static int64_t key_of(enum value_kind kind, sqlite3_value *value)
{
    if (kind == VALUE_NUMBER)
        return sqlite3_value_int64(value);
    const char *text = text_or((const char *)sqlite3_value_text(value), "");
    if (kind == VALUE_INSTANT)
        return time_parse(text);
    return (int64_t)hash_text(text);
}

void value_index_add(struct value_index *index, sqlite3_value *value, int64_t row)
{
    if (sqlite3_value_type(value) != SQLITE_NULL)
        LIST_ADD(index->rows, (struct indexed_row){key_of(index->kind, value), row});
}

static int by_key_and_row(const void *left, const void *right)
{
    const struct indexed_row *a = left, *b = right;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    return COMPARE(a->row, b->row);
}

void value_index_sort(struct value_index *index)
{
    LIST_SORT(index->rows, by_key_and_row);
}

static size_t first_not_below(const struct value_index *index, int64_t key)
{
    size_t low = 0, high = index->rows.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->rows.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct place_range value_index_search(const struct value_index *index, sqlite3_value *value)
{
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return (struct place_range){0};
    int64_t key = key_of(index->kind, value);
    size_t end = key == INT64_MAX ? index->rows.count : first_not_below(index, key + 1);
    return (struct place_range){first_not_below(index, key), end};
}

void value_index_release(struct value_index *index)
{
    LIST_RELEASE(index->rows);
    *index = (struct value_index){0};
}
