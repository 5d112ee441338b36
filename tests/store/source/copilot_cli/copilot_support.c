#include "tests/store/source/copilot_cli/copilot_support.h"

#include "store/query/originals.h"
#include "store/util/file.h"
#include "store/util/timestamp.h"

const struct history *copilot_whole(const char *id)
{
    static struct history whole;
    struct error err = {0};
    history_release(&whole);
    if (!query_original_history(test_query(), id, DETAIL_WHOLE, &whole, &err))
        fail_msg("%s", err.message);
    return &whole;
}

const char *copilot_log_path(const char *id)
{
    return format(".copilot/session-state/%s/events.jsonl", id);
}

const char *copilot_time(int second)
{
    return format("%s", time_iso(time_parse("2026-12-20T10:00:00Z") + second * SECOND_MS).text);
}

void copilot_event(const char *id, int second, const char *type, const char *data)
{
    static int serial;
    const char *path = copilot_log_path(id);
    const char *line = quoted(
        format("{'type':'%s','data':{%s},'id':'e%d','timestamp':'%s'}\n", type, data, ++serial, copilot_time(second)));
    (file_exists(home_path(path)) ? append_file : write_file)(path, line);
}
