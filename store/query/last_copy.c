#include "store/query/last_copy.h"

#include "store/archive/folder.h"
#include "store/query/family.h"

static bool is_only_in_archive(const struct settings *settings, const struct session *session)
{
    return session->archived || archive_has_other_copies(settings, session->id);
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
