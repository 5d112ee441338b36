/* Codex logs the plan's shares with each count of tokens. */
#include "store/source/codex/codex.h"

#include "store/source/kit/log_tail.h"
#include "store/source/kit/plan_limits.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <limits.h>

static void read_window(const cJSON *window, const char *scope, int64_t time_ms, struct plan_limits *limits)
{
    struct plan_limit limit = {.scope = scope,
                               .window_minutes = json_int(window, "window_minutes", 0),
                               .used_percent = json_number(window, "used_percent", UNKNOWN),
                               .resets_ms = json_time(window, "resets_at"),
                               .read_ms = time_ms};
    /* Early versions count from the line's own time. */
    int64_t seconds = json_int(window, "resets_in_seconds", UNKNOWN);
    if (!limit.resets_ms && seconds >= 0)
        limit.resets_ms = time_ms + MIN(seconds, INT_MAX) * SECOND_MS;
    plan_limits_add(limits, limit);
}

/* Some models have limits of their own, under another id. Those met on the way to the plan's are taken too. */
static void read_log(const char *path, struct plan_limits *limits)
{
    struct log_tail tail = log_tail_open(path);
    log_tail_hurry(&tail);
    for (const cJSON *line; (line = log_tail_record(&tail, "\"used_percent\""));) {
        const cJSON *told = json_object(line, "payload.rate_limits");
        if (!told || !json_is(line, "payload.type", "token_count"))
            continue;
        const char *id = text_or(json_text(told, "limit_id"), "codex");
        const char *scope = text_equal(id, "codex") ? NULL : text_or(json_text(told, "limit_name"), id);
        read_window(json_object(told, "primary"), scope, json_time(line, "timestamp"), limits);
        read_window(json_object(told, "secondary"), scope, json_time(line, "timestamp"), limits);
        if (!scope)
            break;
    }
    log_tail_close(&tail);
}

const struct plan_signs codex_plan = {.read_log = read_log, .log_role = CODEX_ROLLOUT};
