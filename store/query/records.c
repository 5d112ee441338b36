/* A session with its records and marks. */
#include "store/query/sessions.h"

#include "store/schema/columns.h"

#include <limits.h>

static bool read_marks(struct query *query, struct history *out, struct error *err)
{
    /* Beside min(), SQLite takes the other columns from the row that has it: of equal marks, the earliest. */
    static const char MARKS[] =
        "SELECT {columns(MARK_FIELDS)}, min(time_ms) FROM mark"
        " WHERE session_id = :id"
        " GROUP BY kind, value ORDER BY time_ms, rowid";
    struct stmt rows = query_prepare(query, MARKS);
    stmt_bind_text(&rows, ":id", out->session.id);
    while (stmt_next(&rows)) {
        LIST_ADD(out->marks, (struct mark){0});
        columns_read(&rows, MARK_FIELDS, LIST_LAST(out->marks), &out->arena);
    }
    return stmt_finish(&rows, err);
}

bool query_history_page(struct query *query, const char *id, unsigned parts, int first, int end, struct history *out,
                        struct error *err)
{
    *out = (struct history){0};
    query_hold(query);
    bool ok = query_find_session(query, id, &out->arena, &out->session, err);
    ok = ok && history_rows_read(query_connection(query), parts, first, end, out, err);
    if (ok && (parts & PART_MARKS))
        ok = read_marks(query, out, err);
    query_let_go(query);
    return ok;
}

bool query_history(struct query *query, const char *id, unsigned parts, struct history *out, struct error *err)
{
    return query_history_page(query, id, parts, 0, INT_MAX, out, err);
}
