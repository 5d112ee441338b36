/* The reports, in the Markdown that their commands print. */
#include "src/mcp/call.h"

#include "store/report/cost/cost.h"
#include "store/report/origin/origin.h"
#include "store/report/standup/standup.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <limits.h>
#include <string.h>

enum {
    MOST_COST_ROWS = 100
};

bool mcp_standup(struct mcp_call *call, struct error *err)
{
    struct standup standup = {0};
    bool ok = standup_build(call->query, &(struct standup_request){.filter = call->filter, .now_ms = time_now()},
                            &standup, err);
    if (ok)
        standup_add_markdown(&standup, &call->text);
    standup_release(&standup);
    return ok;
}

static bool add_session_cost(struct mcp_call *call, const char *id, struct error *err)
{
    struct session_cost cost = {0};
    bool ok = session_cost_build(call->query, id, &cost, err);
    if (ok)
        session_cost_add_markdown(&cost, &call->text);
    session_cost_release(&cost);
    return ok;
}

bool mcp_cost(struct mcp_call *call, struct error *err)
{
    if (mcp_argument(call, "session_id"))
        return add_session_cost(call, mcp_argument(call, "session_id"), err);
    const char *by = mcp_argument(call, "by");
    struct cost_request request = {.filter = call->filter,
                                   .by = by ? (enum cost_key)name_index(COST_KEY_NAMES, by) : BY_DAY};
    struct cost_report report = {0};
    bool ok = cost_build(call->query, &request, &report, err);
    if (ok)
        cost_add_markdown(&report, MOST_COST_ROWS, &call->text);
    cost_report_release(&report);
    return ok;
}

static bool add_commit(struct mcp_call *call, const char *revision, struct error *err)
{
    struct commit_report report = {0};
    bool ok = commit_build(call->query, NULL, revision, &report, err);
    if (ok)
        commit_add_markdown(&call->text, &report);
    commit_report_release(&report);
    return ok;
}

bool mcp_blame(struct mcp_call *call, struct error *err)
{
    char *file = arena_strdup(&call->arena, mcp_argument(call, "file"));
    const char *commit = mcp_argument(call, "commit");
    if (!file == !commit)
        return error_set(err, ERROR_USAGE, "give either file or commit");
    if (commit)
        return add_commit(call, commit, err);
    int64_t line = json_int(call->arguments, "line", 0), suffix;
    char *colon = file_exists(file) ? NULL : strrchr(file, ':');
    if (colon && text_to_int(colon + 1, &suffix) && suffix > 0 && suffix <= INT_MAX) {
        *colon = '\0';
        line = suffix;
    }
    struct blame_report report = {0};
    bool ok = blame_build(call->query, file, (int)line, (int)line, &report, err);
    if (ok)
        blame_add_markdown(&call->text, &report);
    blame_report_release(&report);
    return ok;
}
