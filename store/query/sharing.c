#include "store/query/sharing.h"

#include "store/query/sessions.h"

static const char STAMPED_SESSIONS[] = "SELECT " SESSION_COLUMNS
                                       ", u.signature"
                                       " FROM session s LEFT JOIN unit u ON u.id = s.id"
                                       " ORDER BY s.updated_ms DESC, s.id";

static const char AGENTS_MARKS[] =
    "SELECT m.session_id, m.kind, m.value, m.detail, max(m.time_ms)"
    " FROM mark m JOIN unit u ON u.key = m.unit"
    " WHERE NOT u.holds_copy"
    "  OR EXISTS (SELECT 1 FROM session s WHERE s.id = u.id AND s.archived)"
    " GROUP BY m.session_id, m.kind, m.value"
    " ORDER BY 5, 1, 2, 3";

bool query_stamped_sessions(struct query *query, struct arena *arena, struct stamped_sessions *out, struct error *err)
{
    struct stmt rows = query_prepare(query, STAMPED_SESSIONS);
    while (stmt_next(&rows))
        LIST_ADD(*out, (struct stamped_session){session_from_row(&rows, arena),
                                                (uint64_t)stmt_int(&rows, SESSION_COLUMN_COUNT)});
    return stmt_finish(&rows, err);
}

static bool add_ids(struct query *query, const char *sql, struct arena *arena, struct strings *out, struct error *err)
{
    struct stmt rows = query_prepare(query, sql);
    while (stmt_next(&rows))
        LIST_ADD(*out, stmt_copy(&rows, 0, arena));
    return stmt_finish(&rows, err);
}

bool query_hidden_subagents(struct query *query, struct arena *arena, struct strings *out, struct error *err)
{
    return add_ids(query, "SELECT id FROM unit WHERE withheld = {WITHHELD_HIDDEN} AND parent_id NOT NULL ORDER BY id",
                   arena, out, err);
}

bool query_excluded_sessions(struct query *query, struct arena *arena, struct strings *out, struct error *err)
{
    return add_ids(query, "SELECT id FROM unit WHERE withheld = {WITHHELD_EXCLUDED}", arena, out, err);
}

bool query_surely_excluded_sessions(struct query *query, struct arena *arena, struct strings *out, struct error *err)
{
    static const char IDS[] =
        "SELECT id FROM unit JOIN place USING (key)"
        " WHERE withheld = {WITHHELD_EXCLUDED} AND NOT holds_copy"
        " ORDER BY id";
    return add_ids(query, IDS, arena, out, err);
}

bool query_agents_marks(struct query *query, struct history *out, struct error *err)
{
    struct stmt rows = query_prepare(query, AGENTS_MARKS);
    while (stmt_next(&rows))
        LIST_ADD(out->marks,
                 (struct mark){stmt_copy(&rows, 0, &out->arena), (int)stmt_int(&rows, 1),
                               stmt_copy(&rows, 2, &out->arena), stmt_copy(&rows, 3, &out->arena), stmt_int(&rows, 4)});
    return stmt_finish(&rows, err);
}
