#include "store/ops/auto_sync.h"

#include "store/util/number.h"

bool auto_sync_is_on(const struct settings *settings)
{
    return config_flag(settings, "sync", "auto", false);
}

static void describe(const struct sync_result *result, struct buf *warning)
{
    if (result->notices.first.count)
        buf_printf(warning, "sync: %s", result->notices.first.items[0]);
    else if (result->restored_marks)
        buf_printf(warning, "the journal had lost %s, now restored from the sync folder",
                   number_of(result->restored_marks, "mark").text);
    if (result->doubts.count)
        buf_printf(warning, "%ssync held back %s; `daybook sync` says why", warning->length ? "; " : "",
                   number_of((int64_t)result->doubts.count, "session").text);
}

bool auto_sync_run(struct query *query, struct buf *warning, struct error *err)
{
    struct sync_result result = {0};
    struct sync_setup setup;
    bool ok = sync_setup_load(query_settings(query), &result.arena, &setup, err), is_on = ok && setup.target;
    arena_release(&result.arena);
    if (!is_on)
        return ok;
    ok = sync_run(query, &(struct sync_request){.cancel = query_cancel_flag(query)}, &result, err);
    describe(&result, warning);
    sync_result_release(&result);
    return ok;
}
