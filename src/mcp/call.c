#include "src/mcp/call.h"

#include "src/output/output.h"
#include "store/exchange/mask.h"
#include "store/index/refresh.h"
#include "store/query/sql/sql_table.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

#define CUT_NOTICE "\n\nTruncated: the answer was cut at 30,000 characters. Narrow it with filters.\n"

const struct mcp_handler MCP_TOOLS[] = {
    {"session_store_sql", mcp_session_store_sql, 0},
    {"search_sessions", mcp_search_sessions, HANDLER_READS | HANDLER_FILTERS},
    {"get_session", mcp_get_session, HANDLER_READS},
    {"standup", mcp_standup, HANDLER_READS | HANDLER_FILTERS},
    {"cost", mcp_cost, HANDLER_READS | HANDLER_FILTERS},
    {"blame", mcp_blame, HANDLER_READS},
    {"log_turn", mcp_log_turn, HANDLER_WRITES},
    {"log_intent", mcp_log_intent, HANDLER_WRITES},
    {0},
};

const char *mcp_argument(const struct mcp_call *call, const char *name)
{
    return text_or(json_text(call->arguments, name), NULL);
}

/* A connection for each call, since the index may be rebuilt as another file while the server waits. */
bool mcp_open_history(struct mcp_call *call, struct error *err)
{
    const struct settings *settings = call->server->settings;
    struct refresh_result result = {0};
    bool ok = index_refresh(settings, &(struct refresh_options){.cancel = call->cancel}, &result, err);
    for (size_t i = 0; i < result.warnings.count; i++)
        print_warning("%s", result.warnings.items[i]);
    refresh_result_release(&result);
    call->query = ok ? query_open(settings, err) : NULL;
    if (call->query)
        query_set_cancel(call->query, call->cancel);
    return call->query != NULL;
}

static bool read_bound(const struct mcp_call *call, const char *name, enum time_edge edge, int64_t *out,
                       struct error *err)
{
    const char *text = mcp_argument(call, name);
    return !text || time_parse_bound(text, time_now(), edge, out) ||
           error_set(err, ERROR_USAGE, "%s must be a time such as 24h, 3d, 2w, yesterday, friday or 2026-12-01", name);
}

static bool read_filter(struct mcp_call *call, struct error *err)
{
    call->filter = (struct filter){
        .repository = mcp_argument(call, "repo"),
        .branch = mcp_argument(call, "branch"),
        .agent = mcp_argument(call, "agent"),
        .device = mcp_argument(call, "device"),
    };
    return filter_check_agent(&call->filter, err) &&
           read_bound(call, "since", TIME_START, &call->filter.since_ms, err) &&
           read_bound(call, "until", TIME_END, &call->filter.until_ms, err);
}

static bool run_once(struct mcp_call *call, const struct mcp_handler *handler, struct error *err)
{
    buf_truncate(&call->text, 0);
    bool ok = (!(handler->flags & HANDLER_READS) || mcp_open_history(call, err)) && handler->run(call, err);
    query_close(call->query);
    call->query = NULL;
    return ok;
}

static void finish_text(struct mcp_call *call)
{
    if (!call->masked && mask_is_on(call->server->settings)) {
        char *plain = buf_detach(&call->text);
        mask_text(&call->text, plain);
        free(plain);
    }
    if (text_characters(buf_text(&call->text)) > SQL_TABLE_CHARACTERS) {
        buf_truncate(&call->text, text_prefix_bytes(call->text.data, SQL_TABLE_CHARACTERS - strlen(CUT_NOTICE)));
        buf_puts(&call->text, CUT_NOTICE);
    }
}

bool mcp_call_run(struct mcp_call *call, const struct mcp_handler *handler, const cJSON *schema, struct error *err)
{
    bool ok = mcp_check_arguments(call->arguments, schema, err) &&
              (!(handler->flags & HANDLER_FILTERS) || read_filter(call, err)) && run_once(call, handler, err);
    if (!ok && err->kind == ERROR_CORRUPT && strstr(err->message, path_name(call->server->settings->index_path))) {
        index_discard(call->server->settings);
        ok = run_once(call, handler, err);
    }
    if (!ok) {
        buf_truncate(&call->text, 0);
        buf_puts(&call->text, err->message);
        call->masked = false;
    }
    finish_text(call);
    return ok;
}

void mcp_call_release(struct mcp_call *call)
{
    buf_release(&call->text);
    arena_release(&call->arena);
}
