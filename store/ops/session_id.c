#include "store/ops/session_id.h"

#include "store/query/repositories.h"
#include "store/util/text.h"

#include <limits.h>
#include <unistd.h>

/* Sessions come newest first. One that ran in this worktree counts even if the remote has been renamed since. */
static const struct session *newest_in(const struct session_list *sessions, const struct git_folder *here)
{
    struct filter by_name = {.repository = here->repository, .exact_repository = true};
    LIST_EACH (const struct session, session, *sessions) {
        if (session->repository && filter_accepts(&by_name, session))
            return session;
        if (here->root && !session->device && text_equal(text_or(session->git_root, session->cwd), here->root))
            return session;
    }
    return NULL;
}

static bool find_last(struct query *query, struct arena *arena, struct session *out, struct error *err)
{
    struct session_list sessions = {0};
    bool ok = query_sessions(query, &(struct filter){0}, &sessions, err);
    if (ok && !sessions.count)
        ok = error_set(err, ERROR_MISSING, "there is no session yet");
    if (ok) {
        struct git_folder here = {0};
        const struct session *last = NULL;
        char folder[PATH_MAX];
        if (getcwd(folder, sizeof folder) && query_describe_folder(query, folder, &sessions.arena, &here) &&
            here.repository)
            last = newest_in(&sessions, &here);
        ok = query_find_session(query, last ? last->id : sessions.items[0].id, arena, out, err);
    }
    session_list_release(&sessions);
    return ok;
}

bool session_find(struct query *query, const char *typed, struct arena *arena, struct session *out, struct error *err)
{
    if (text_equal(typed, LAST_SESSION))
        return find_last(query, arena, out, err);
    return query_find_session(query, typed, arena, out, err);
}

const char *session_find_id(struct query *query, const char *typed, struct arena *arena, struct error *err)
{
    struct session session;
    return session_find(query, typed, arena, &session, err) ? session.id : NULL;
}
