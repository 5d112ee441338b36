#include "src/mcp/call.h"

#include "store/exchange/mask.h"
#include "store/index/refresh.h"
#include "store/query/sql/sql_table.h"
#include "store/query/sql/sql_token.h"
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

/* The strings that snippet() and highlight() put around a match, which may be in the middle of a credential. */
static void find_match_marks(const char *sql, struct arena *arena, struct strings *marks)
{
    int awaited = 0;
    for (struct sql_token token = sql_token_first(sql); token.kind != SQL_END; token = sql_token_after(token))
        if (sql_token_is(token, "snippet") || sql_token_is(token, "highlight"))
            awaited = sql_token_is(sql_token_after(token), "(") ? 2 : awaited;
        else if (token.kind == SQL_STRING && awaited-- > 0 && token.length > 2)
            LIST_ADD(*marks, arena_strndup(arena, token.text + 1, token.length - 2));
}

static void add_without_marks(struct buf *out, const char *text, const struct strings *marks)
{
    while (text && *text) {
        const char *rest = NULL;
        LIST_EACH (const char *const, mark, *marks)
            rest = rest ? rest : text_after(text, *mark);
        buf_add(out, text, rest ? 0 : 1);
        text = rest ? rest : text + 1;
    }
}

/* The text masked, or NULL if it holds no credential. */
static const char *masked_or_null(const char *text, struct arena *arena)
{
    struct buf out = {0};
    const char *masked = mask_text(&out, text) ? arena_take(arena, &out) : NULL;
    buf_release(&out);
    return masked;
}

static void mask_cells(struct sql_table *table, const char *sql)
{
    struct strings marks = {0};
    find_match_marks(sql, &table->arena, &marks);
    LIST_EACH (struct sql_cell, cell, table->cells) {
        struct buf bare = {0};
        if (marks.count)
            add_without_marks(&bare, cell->text, &marks);
        const char *masked = masked_or_null(bare.data, &table->arena);
        if (masked || (masked = masked_or_null(cell->text, &table->arena)))
            cell->text = masked;
        buf_release(&bare);
    }
    LIST_RELEASE(marks);
}

bool mcp_session_store_sql(struct mcp_call *call, struct error *err)
{
    if (json_is(call->arguments, "action", "reindex"))
        return reindex(call, err);
    struct sql_request request = {
        .text = mcp_argument(call, "query"),
        .dialect = json_is(call->arguments, "dialect", "cloud") ? DIALECT_CLOUD : DIALECT_SQLITE,
        .most_rows = SQL_TABLE_ROWS,
        .cancel = call->cancel,
    };
    if (!request.text)
        return error_set(err, ERROR_USAGE, "query is required, unless action is reindex");
    struct sql_table table = {0};
    bool ok = mcp_open_history(call, err) && sql_table_fetch(&request, &table, err);
    if (ok && mask_is_on(call->server->settings))
        mask_cells(&table, request.text);
    call->masked = true;
    if (ok)
        sql_table_markdown(&table, 0, &call->text);
    sql_table_release(&table);
    return ok;
}
