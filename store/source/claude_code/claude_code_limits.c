/* Claude Code logs a limit only when it is refused. The shares are told to its status-line command alone. */
#include "store/source/claude_code/claude_code.h"

#include "store/source/kit/log_tail.h"
#include "store/source/kit/plan_limits.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <limits.h>
#include <string.h>

/* From five_hour, seven_day or seven_day_opus. */
static struct plan_limit limit_named(const char *name)
{
    if (text_equal(name, "five_hour"))
        return (struct plan_limit){.window_minutes = FIVE_HOURS_MINUTES};
    if (text_starts_with(name, "seven_day"))
        return (struct plan_limit){.window_minutes = WEEK_MINUTES, .scope = text_after(name, "seven_day_")};
    return (struct plan_limit){0};
}

/* A 429 without a reset is the API's own rate, and not the plan's. */
static bool read_refusal(const cJSON *line, struct plan_limits *limits)
{
    const char *words = json_text(cJSON_GetArrayItem(json_array(line, "message.content"), 0), "text");
    const char *early_reset = text_after(words, "Claude AI usage limit reached|");
    struct plan_limit limit = limit_named(json_text(line, "quotaLimits.rateLimitType"));
    limit.is_refusal = true;
    limit.read_ms = json_time(line, "timestamp");
    if (json_is(line, "error", "rate_limit"))
        limit.resets_ms = json_time(line, "quotaLimits.resetsAt");
    if (!limit.resets_ms && early_reset)
        limit.resets_ms = time_parse(early_reset);
    if (limit.resets_ms)
        plan_limits_add(limits, limit);
    return limit.resets_ms;
}

static void read_log(const char *path, struct plan_limits *limits)
{
    struct log_tail tail = log_tail_open(path);
    log_tail_hurry(&tail);
    for (const cJSON *line; (line = log_tail_record(&tail, "\"assistant\""));) {
        if (!json_is(line, "type", "assistant"))
            continue;
        if (json_true(line, "isApiErrorMessage")) {
            if (read_refusal(line, limits))
                break;
        } else if (!json_is(line, "message.model", "<synthetic>")) {
            limits->served_ms = MAX(limits->served_ms, json_time(line, "timestamp"));
            break;
        }
    }
    log_tail_close(&tail);
}

/* An idle session is drawn again with the shares of its last response, so they are as old as that. */
static int64_t last_response_ms(const char *log, int64_t now_ms)
{
    struct plan_limits seen = {0};
    read_log(log, &seen);
    int64_t time_ms = seen.count ? seen.items[0].read_ms : seen.served_ms;
    plan_limits_release(&seen);
    return time_ms ? MIN(time_ms, now_ms) : now_ms;
}

/* A log is HOME/projects/PROJECT/ID.jsonl. */
static const char *home_of_log(const char *log, struct arena *arena)
{
    if (!text_starts_with(log, "/"))
        return NULL;
    const char *projects = arena_adopt(arena, path_folder(arena_adopt(arena, path_folder(log))));
    return text_equal(path_name(projects), "projects") ? arena_adopt(arena, path_folder(projects)) : NULL;
}

static void read_status_line(const cJSON *input, int64_t now_ms, struct status_line_input *out)
{
    const char *log = json_text(input, "transcript_path");
    out->home = home_of_log(log, &out->limits.arena);
    out->model = text_or(json_text(input, "model.display_name"), json_text(input, "model.id"));
    out->usd = json_number(input, "cost.total_cost_usd", 0);
    out->context_window = json_int(input, "context_window.context_window_size", 0);
    const cJSON *usage = json_object(input, "context_window.current_usage");
    for (const char *const *key = NAMES("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"); *key;
         key++)
        out->context_tokens += MAX(MIN(json_int(usage, *key, 0), INT_MAX), 0);

    const cJSON *windows = json_object(input, "rate_limits"), *window;
    int64_t read_ms = windows ? last_response_ms(log, now_ms) : 0;
    cJSON_ArrayForEach (window, windows) {
        struct plan_limit limit = limit_named(window->string);
        limit.used_percent = json_number(window, "used_percentage", UNKNOWN);
        limit.resets_ms = json_time(window, "resets_at");
        limit.read_ms = read_ms;
        if (limit.window_minutes)
            plan_limits_add(&out->limits, limit);
    }
}

const struct plan_signs claude_plan = {.read_log = read_log,
                                       .log_role = CLAUDE_LOG,
                                       .read_status_line = read_status_line,
                                       .spend_minutes = FIVE_HOURS_MINUTES};
