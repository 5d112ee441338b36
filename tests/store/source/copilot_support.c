#include "tests/store/source/copilot_support.h"

#include "store/query/health.h"
#include "store/query/originals.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"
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

const char *copilot_calls(const char *id)
{
    struct buf out = {0};
    const struct history *whole = copilot_whole(id);
    LIST_EACH (const struct call, call, whole->calls)
        buf_printf(&out, "%s|%s|%s|%s\n", call->name, CALL_KIND_NAMES[call->kind], CALL_STATUS_NAMES[call->status],
                   text_or(call->subject, ""));
    return arena_take(test_arena(), &out);
}

const char *copilot_touches(const char *id)
{
    struct buf out = {0};
    const struct history *whole = copilot_whole(id);
    LIST_EACH (const struct touch, touch, whole->touches)
        buf_printf(&out, "%s|%s\n%s", TOUCH_KIND_NAMES[touch->kind], touch->path, text_or(touch->diff, ""));
    return arena_take(test_arena(), &out);
}

const char *copilot_outcomes(const char *id)
{
    struct buf out = {0};
    const struct history *whole = copilot_whole(id);
    LIST_EACH (const struct turn, turn, whole->turns) {
        buf_join(&out, " ", TURN_OUTCOME_NAMES[turn->outcome]);
        if (turn->error)
            buf_printf(&out, "[%s]", turn->error);
    }
    return arena_take(test_arena(), &out);
}

const char *copilot_health(void)
{
    struct health health = {0};
    struct buf out = {0};
    assert_true(query_health(test_query(), &health, NULL));
    LIST_EACH (const struct health_problem, problem, health.problems)
        buf_printf(&out, "%s:%d: %s\n", path_name(problem->path), (int)problem->line, problem->cause);
    LIST_EACH (const struct health_unknown, unknown, health.unknown)
        buf_printf(&out, "%s %s×%d\n", unknown->kind, unknown->name, (int)unknown->count);
    health_release(&health);
    return arena_take(test_arena(), &out);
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
