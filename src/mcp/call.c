#include "src/mcp/call.h"

#include "src/output/output.h"
#include "store/exchange/mask.h"
#include "store/ops/filters.h"
#include "store/ops/opening.h"
#include "store/query/sql/sql_table.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

#define CUT_NOTICE "\n\nTruncated: the answer was cut at 30,000 characters. Narrow it with filters.\n"

const struct mcp_handler MCP_TOOLS[] = {
    {"session_store_sql", mcp_session_store_sql, 0},
    {"search_sessions", mcp_search_sessions, HANDLER_READS | HANDLER_FILTERS},
    {"get_session", mcp_get_session, HANDLER_READS},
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
    struct refresh_options options = {.cancel = call->cancel};
    struct refresh_result result = {0};
    bool ok = history_open(call->server->settings, &options, &result, &call->query, err);
    LIST_EACH (const char *const, warning, result.warnings)
        print_warning("%s", *warning);
    refresh_result_release(&result);
    if (ok)
        query_set_cancel(call->query, call->cancel);
    return ok;
}

static const char *filter_value(const void *call, const char *name)
{
    return mcp_argument(call, name);
}

static bool read_filter(struct mcp_call *call, struct error *err)
{
    return filter_parse(&(struct filter_words){.value_of = filter_value, .context = call}, time_now(), &call->filter,
                        err);
}

static void add_filter_hint(struct mcp_call *call)
{
    struct filter_words words = {.value_of = filter_value, .context = call};
    struct short_text hint = filter_hint(&words, mcp_argument(call, "query"));
    if (*hint.text)
        buf_printf(&call->text, "\nNote: %s\n", hint.text);
}

static bool run_once(struct mcp_call *call, const struct mcp_handler *handler, struct error *err)
{
    buf_truncate(&call->text, 0);
    return (!(handler->flags & HANDLER_READS) || mcp_open_history(call, err)) && handler->run(call, err);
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

bool mcp_call_run(struct mcp_call *call, const struct mcp_offer *offer, struct error *err)
{
    const struct mcp_handler *handler = &offer->handler;
    call->report = offer->report;
    bool ok = mcp_check_arguments(call->arguments, json_get(offer->entry, "inputSchema"), err) &&
              (!(handler->flags & HANDLER_FILTERS) || read_filter(call, err)) && run_once(call, handler, err);
    if (!ok && history_recover(call->server->settings, &call->query, err))
        ok = run_once(call, handler, err);
    query_close(call->query);
    call->query = NULL;
    if (ok && (handler->flags & HANDLER_FILTERS))
        add_filter_hint(call);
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
