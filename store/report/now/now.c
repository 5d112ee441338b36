#include "store/report/now/now.h"

#include "store/query/standing.h"
#include "store/util/text.h"

#include <string.h>

static const char *last_paragraph(const char *reply)
{
    const char *last = reply;
    for (const char *at = reply; at && (at = strstr(at, "\n\n")); at++)
        if (!text_is_blank(at))
            last = at;
    return text_is_blank(last) ? NULL : text_skip_space(last);
}

static bool add_progress(struct query *query, const char *id, struct now_facts *now, struct error *err)
{
    struct session session;
    struct session_spend spend;
    if (!query_find_session(query, id, &now->arena, &session, NULL))
        return true;
    if (!session_spend_read(query, &session, &spend, err))
        return false;
    struct turn last = query_last_turn(query, &session, &now->arena);
    LIST_ADD(now->progress,
             (struct session_progress){session.id, spend.total, last_paragraph(last.reply), last.prompt});
    return true;
}

bool now_build(struct query *query, const struct strings *ids, struct now_facts *out, struct error *err)
{
    *out = (struct now_facts){0};
    query_hold(query);
    bool ok = query_sessions(query, &(struct filter){.since_ms = time_now() - ACTIVE_MS}, &out->recent, err);
    LIST_EACH (const char *const, id, *ids)
        ok = ok && add_progress(query, *id, out, err);
    query_let_go(query);
    return ok;
}

const struct session_progress *now_progress(const struct now_facts *now, const char *id)
{
    LIST_EACH (const struct session_progress, progress, now->progress)
        if (text_equal(progress->id, id))
            return progress;
    return NULL;
}

void now_release(struct now_facts *now)
{
    LIST_RELEASE(now->progress);
    session_list_release(&now->recent);
    arena_release(&now->arena);
}
