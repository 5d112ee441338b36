/* Finding and listing sessions. Their records are read in records.c. */
#include "store/query/sessions.h"

#include "store/util/text.h"

#include <string.h>

struct session session_from_row(const struct stmt *row, struct arena *arena)
{
    struct session session = {0};
    columns_read(row, SESSION_FIELDS, &session, arena);
    return session;
}

static bool collect(struct stmt *rows, const struct filter *filter, struct session_list *out, struct error *err)
{
    while (stmt_next(rows)) {
        struct session session = session_from_row(rows, &out->arena);
        if (!filter || filter_accepts(filter, &session))
            LIST_ADD(*out, session);
    }
    return stmt_finish(rows, err);
}

bool query_sessions(struct query *query, const struct filter *filter, struct session_list *out, struct error *err)
{
    static const char SESSIONS[] =
        "SELECT " SESSION_COLUMNS
        " FROM session s"
        " WHERE updated_ms >= :since AND (:all OR (parent_id IS NULL AND turn_count > 0 AND NOT unlisted))"
        " ORDER BY updated_ms DESC, id";
    struct stmt rows = query_prepare(query, SESSIONS);
    stmt_bind_int(&rows, ":since", filter->since_ms);
    stmt_bind_int(&rows, ":all", filter->all);
    return collect(&rows, filter, out, err);
}

bool query_subagents(struct query *query, const char *parent_id, struct session_list *out, struct error *err)
{
    struct stmt rows = query_prepare(query, "SELECT " SESSION_COLUMNS
                                            " FROM session s WHERE parent_id = :parent AND id <> :parent"
                                            " ORDER BY updated_ms DESC, id");
    stmt_bind_text(&rows, ":parent", parent_id);
    return collect(&rows, NULL, out, err);
}

bool query_sessions_of_file(struct query *query, const char *path, struct session_list *out, struct error *err)
{
    struct stmt rows = query_prepare(query, "SELECT " SESSION_COLUMNS
                                            " FROM session s"
                                            " WHERE key IN (SELECT {row_session(id)} FROM file WHERE path = :path)"
                                            " ORDER BY updated_ms DESC, id");
    stmt_bind_text(&rows, ":path", path);
    return collect(&rows, NULL, out, err);
}

void session_list_release(struct session_list *list)
{
    LIST_RELEASE(*list);
    arena_release(&list->arena);
}

/* A prefix of a session's id also starts those of its subagents, and then means the session. */
static bool find_by_prefix(struct query *query, const char *id, struct arena *arena, struct session *out,
                           struct error *err)
{
    static const char CANDIDATES[] =
        "SELECT " SESSION_COLUMNS
        " FROM session s"
        " WHERE ((id >= :start AND id < :start || char(1114111))"
        "  OR (:agent <> '' AND parent_id >= :parent AND parent_id < :parent || char(1114111) AND instr(id, :agent)))"
        " AND NOT EXISTS (SELECT 1 FROM session p WHERE p.id = s.parent_id AND p.key <> s.key"
        "  AND substr(p.id, 1, length(:start)) = :start)"
        " ORDER BY updated_ms DESC LIMIT 4";
    const char *colon = strrchr(id, ':');
    struct stmt rows = query_prepare(query, CANDIDATES);
    stmt_bind_text(&rows, ":start", id);
    stmt_bind_text(&rows, ":parent", arena_strndup(arena, id, strcspn(id, ":")));
    stmt_bind_text(&rows, ":agent", colon ? colon : "");
    struct buf names = {0};
    int count = 0;
    for (; stmt_next(&rows); count++) {
        *out = session_from_row(&rows, arena);
        buf_join(&names, ", ", count < 3 ? out->id : ELLIPSIS);
    }
    bool ok = stmt_finish(&rows, err) &&
              (count == 1 ||
               (count ? error_set(err, ERROR_USAGE, "'%s' starts the id of several sessions: %s", id, buf_text(&names))
                      : error_set(err, ERROR_MISSING, "no session's id starts with '%s'", id)));
    buf_release(&names);
    return ok;
}

bool query_find_session(struct query *query, const char *id, struct arena *arena, struct session *out,
                        struct error *err)
{
    if (!text_or(id, NULL))
        return error_set(err, ERROR_USAGE, "the session id is empty");
    /* A report asks this for each session, and preparing it costs more than running it. */
    struct stmt *row = query_kept_statement(query, "SELECT " SESSION_COLUMNS " FROM session s WHERE id = ?1");
    stmt_bind_values(row, VALUES(id));
    bool exact = stmt_next(row);
    if (exact)
        *out = session_from_row(row, arena);
    stmt_reset(row);
    return stmt_check(row, err) && (exact || find_by_prefix(query, id, arena, out, err));
}

bool query_files(struct query *query, const struct session *session, struct file_list *out, struct error *err)
{
    static const char FILES[] =
        "SELECT f.path, min(CASE WHEN s.key = :key THEN f.turn END), sum(f.reads), sum(f.edits),"
        " sum(f.edits) > 0 AND sum(f.inferred_edits) = sum(f.edits)"
        " FROM session s CROSS JOIN file f ON f.id BETWEEN {row_first(s.key)} AND {row_last(s.key)}"
        " WHERE s.key = :key OR s.parent_id = :id"
        " GROUP BY f.path ORDER BY 4 DESC, 3 DESC, 1";
    struct stmt rows = query_prepare(query, FILES);
    stmt_bind_int(&rows, ":key", session->key);
    stmt_bind_text(&rows, ":id", session->id);
    while (stmt_next(&rows))
        LIST_ADD(*out, (struct session_file){stmt_copy(&rows, 0, &out->arena), (int)stmt_int_or(&rows, 1, NO_TURN),
                                             (int)stmt_int(&rows, 2), (int)stmt_int(&rows, 3), stmt_int(&rows, 4)});
    return stmt_finish(&rows, err);
}

void file_list_release(struct file_list *list)
{
    LIST_RELEASE(*list);
    arena_release(&list->arena);
}
