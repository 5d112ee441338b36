#include "store/query/last_copy.h"

#include "store/archive/folder.h"
#include "store/query/family.h"

static bool is_only_in_archive(const struct settings *settings, const struct session *session)
{
    return session->archived || archive_has_other_copies(settings, session->id);
}

bool query_find_excluded(struct query *query, const char *id, struct session *out)
{
    struct stmt row =
        query_prepare(query, "SELECT holds_copy FROM unit WHERE id = :id AND withheld = {WITHHELD_EXCLUDED}");
    stmt_bind_text(&row, ":id", id);
    bool found = stmt_next(&row);
    if (found)
        *out = (struct session){.id = id, .archived = stmt_int(&row, 0) && archive_stamp(query_settings(query), id)};
    return stmt_finish(&row, NULL) && found;
}

bool query_is_last_copy(struct query *query, const struct session *session, bool *out, struct error *err)
{
    struct session_list subagents = {0};
    bool ok = query_descendants(query, session, &subagents, err);
    *out = is_only_in_archive(query_settings(query), session);
    LIST_EACH (const struct session, subagent, subagents)
        *out = *out || is_only_in_archive(query_settings(query), subagent);
    session_list_release(&subagents);
    return ok;
}
