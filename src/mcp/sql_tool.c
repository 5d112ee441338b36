#include "src/mcp/call.h"

#include "store/exchange/mask.h"
#include "store/index/refresh.h"
#include "store/query/sql/sql_table.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <inttypes.h>

static void add_count(struct buf *out, const char *name, int64_t before, int64_t after)
{
    buf_printf(out, "| %s | %" PRId64 " | %" PRId64 " | %+" PRId64 " |\n", name, before, after, after - before);
}

static bool reindex(struct mcp_call *call, struct error *err)
{
    struct refresh_options options = {
        .force = json_true(call->arguments, "force"), .count = true, .cancel = call->cancel};
    struct refresh_result result = {0};
    bool ok = index_refresh(call->server->settings, &options, &result, err);
    struct buf *out = &call->text;
    buf_puts(out, "| | Before | After | Delta |\n| --- | --- | --- | --- |\n");
    add_count(out, "Sessions", result.before.sessions, result.after.sessions);
    add_count(out, "Turns", result.before.turns, result.after.turns);
    add_count(out, "Files", result.before.files, result.after.files);
    add_count(out, "Refs", result.before.refs, result.after.refs);
    buf_printf(out, "\n%s processed, %s skipped as unchanged.\n", number_of(result.processed, "session").text,
               number_grouped(result.skipped).text);
    for (size_t i = 0; i < result.warnings.count; i++)
        buf_printf(out, "Warning: %s\n", result.warnings.items[i]);
    refresh_result_release(&result);
    return ok;
}

static void mask_cells(struct sql_table *table)
{
    struct buf masked = {0};
    LIST_EACH (struct sql_cell, cell, table->cells) {
        if (mask_text(&masked, cell->text))
            cell->text = arena_strdup(&table->arena, masked.data);
        buf_truncate(&masked, 0);
    }
    buf_release(&masked);
}

bool mcp_session_store_sql(struct mcp_call *call, struct error *err)
{
    if (json_is(call->arguments, "action", "reindex"))
        return reindex(call, err);
    struct sql_request request = {
        .text = mcp_argument(call, "query"),
        .dialect = json_is(call->arguments, "dialect", "cloud") ? DIALECT_CLOUD : DIALECT_SQLITE,
        .most_rows = SQL_TABLE_ROWS,
        .mask_quotes = mask_is_on(call->server->settings),
        .cancel = call->cancel,
    };
    if (!request.text)
        return error_set(err, ERROR_USAGE, "query is required, unless action is reindex");
    struct sql_table table = {0};
    bool ok = mcp_open_history(call, err) && sql_table_fetch(&request, &table, err);
    if (ok && mask_is_on(call->server->settings))
        mask_cells(&table);
    call->masked = true;
    if (ok)
        sql_table_markdown(&table, 0, &call->text);
    sql_table_release(&table);
    return ok;
}
