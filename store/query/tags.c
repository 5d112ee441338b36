#include "store/query/tags.h"

#include "store/query/sessions.h"
#include "store/util/text.h"

#include <string.h>

static const char TAGGED_SESSIONS[] = "SELECT " SESSION_COLUMNS
                                      ", m.value"
                                      " FROM mark m JOIN session s ON s.id = m.session_id"
                                      " WHERE m.kind = :tag"
                                      " GROUP BY m.value, s.key"
                                      " ORDER BY m.value";

static int compare_counts(const void *a, const void *b)
{
    const struct tag_count *left = a, *right = b;
    return left->sessions != right->sessions ? COMPARE(right->sessions, left->sessions) : strcmp(left->tag, right->tag);
}

bool query_tag_counts(struct query *query, const struct filter *filter, struct tag_counts *out, struct error *err)
{
    struct stmt rows = query_prepare(query, TAGGED_SESSIONS);
    stmt_bind_int(&rows, ":tag", MARK_TAG);
    while (stmt_next(&rows)) {
        struct session session = session_from_row(&rows, &out->arena);
        if (!filter_accepts(filter, &session))
            continue;
        if (!out->count || !text_equal(LIST_LAST(*out)->tag, stmt_text(&rows, SESSION_COLUMN_COUNT)))
            LIST_ADD(*out, (struct tag_count){.tag = stmt_copy(&rows, SESSION_COLUMN_COUNT, &out->arena)});
        struct tag_count *count = LIST_LAST(*out);
        count->sessions++;
        count->updated_ms = MAX(count->updated_ms, session.updated_ms);
    }
    LIST_SORT(*out, compare_counts);
    return stmt_finish(&rows, err);
}

void tag_counts_release(struct tag_counts *counts)
{
    LIST_RELEASE(*counts);
    arena_release(&counts->arena);
}
