#include "store/query/search/search_state.h"

void *search_array(struct search *search, size_t item_size)
{
    return arena_alloc(&search->arena, (search->entry_count + 1) * item_size);
}

struct stmt *search_select(struct search *search, const char *sql, const struct db_value *values)
{
    struct stmt *stmt = query_kept_statement(search->query, sql);
    stmt_bind_values(stmt, values);
    return stmt;
}

void search_done(struct search *search, struct stmt *stmt)
{
    stmt_reset(stmt);
    if (!search_failed(search))
        stmt_check(stmt, &search->failure);
    /* SQLite looks at the flag only in long statements, and a search may be many short ones. */
    const atomic_bool *cancel = query_cancel_flag(search->query);
    if (!search_failed(search) && cancel && atomic_load(cancel))
        error_set(&search->failure, ERROR_CANCELLED, "cancelled");
}

bool search_failed(const struct search *search)
{
    return search->failure.kind != ERROR_NONE;
}

void search_add_note(struct search *search, const struct session_row *row, const struct hit_note *note)
{
    struct search_result *result = search->result;
    map_put(&result->note_by_key, (uint64_t)row->key, (int64_t)result->notes.count);
    LIST_ADD(result->notes, *note);
}

const struct hit_note *search_note_of(const struct search_result *result, const struct session_row *row)
{
    int64_t at;
    return map_get(&result->note_by_key, (uint64_t)row->key, &at) ? &result->notes.items[at] : NULL;
}
