/* What the end of a rollout says of its thread. */
#include "store/source/codex/codex_life.h"

#include "store/source/codex/codex.h"
#include "store/source/kit/log_tail.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <string.h>

/* Open calls and a plan are among so many last lines. Further back, only the turn's start matters. */
enum {
    TELLING_LINES = 40
};

struct rollout_end {
    struct life_look *look;
    struct codex_thread *thread;
    struct map answered;
    bool turn_has_ended, turn_is_complete, has_turn_start;
    bool has_limits;
};

static void read_header(struct life_look *look, const char *path, struct codex_thread *thread)
{
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, NULL);
    if (!file)
        return;
    struct jsonl_record record;
    if (jsonl_next(file, &record)) {
        const cJSON *meta = json_object(record.value, "payload");
        thread->life.folder = arena_strdup(look->arena, json_text(meta, "cwd"));
        thread->is_subagent = json_get(meta, "source.subagent") || json_is(meta, "thread_source", "subagent");
    }
    jsonl_close(file, NULL);
}

static void read_open_call(struct rollout_end *end, const cJSON *call, int64_t time_ms)
{
    struct codex_thread *thread = end->thread;
    struct buf subject = {0};
    enum call_kind kind = codex_add_call_subject(&subject, call);
    const char *arguments = text_or(json_text(call, "arguments"), text_or(json_text(call, "input"), ""));
    bool escalates = strstr(arguments, "require_escalated") != NULL;
    bool other_asks = thread->call_escalates || thread->call_patches || thread->life.state == LIFE_QUESTION;
    if (!other_asks || escalates || kind == CALL_EDIT || kind == CALL_ASK) {
        thread->life.detail = look_line(end->look, text_or(subject.data, json_text(call, "name")));
        thread->life.state = kind == CALL_ASK ? LIFE_QUESTION : LIFE_WORKING;
        thread->call_ms = time_ms;
        thread->call_escalates = escalates;
        thread->call_patches = kind == CALL_EDIT;
    }
    buf_release(&subject);
}

static void read_token_count(struct rollout_end *end, const cJSON *event)
{
    struct life *life = &end->thread->life;
    if (!life->context_tokens) {
        life->context_tokens = json_int(event, "info.last_token_usage.input_tokens", 0);
        life->context_window = MAX(life->context_window, json_int(event, "info.model_context_window", 0));
    }
    if (life->state != LIFE_LIMITED || end->has_limits)
        return;
    end->has_limits = true;
    for (const char *const *key = NAMES("rate_limits.primary", "rate_limits.secondary"); *key; key++)
        if (json_number(json_get(event, *key), "used_percent", 0) >= 100)
            life->until_ms = MAX(life->until_ms, json_time(json_get(event, *key), "resets_at"));
}

static void read_turn_end(struct rollout_end *end, const cJSON *event, int64_t time_ms)
{
    struct life *life = &end->thread->life;
    end->turn_has_ended = true;
    end->turn_is_complete = json_is(event, "type", "task_complete") && !json_object(event, "error");
    life->state = json_is(event, "error.codex_error_info", "usage_limit_exceeded") ? LIFE_LIMITED : LIFE_IDLE;
    life->detail = look_line(end->look, json_text(event, "error.message"));
    life->since_ms = time_ms;
}

static void read_item(struct rollout_end *end, const cJSON *item)
{
    struct life *life = &end->thread->life;
    if (json_is(item, "type", "UserMessage")) {
        life->title = look_line(end->look, json_text(cJSON_GetArrayItem(json_array(item, "content"), 0), "text"));
    } else if (json_is(item, "type", "Plan") && end->turn_is_complete && life->state == LIFE_IDLE) {
        /* Dismissing the question leaves no trace. */
        life->state = LIFE_QUESTION;
        life->guessed = true;
        life->detail = look_line(end->look, json_text(item, "text"));
    }
}

static void read_line(struct rollout_end *end, const cJSON *line)
{
    struct life *life = &end->thread->life;
    const cJSON *payload = json_object(line, "payload");
    const char *type = json_text(payload, "type");
    int64_t time_ms = json_time(line, "timestamp");
    uint64_t call = hash_text(json_text(payload, "call_id"));
    if (text_equal(type, "token_count")) {
        read_token_count(end, payload);
    } else if (json_is(line, "type", "token_usage_record") && !life->context_tokens) {
        life->context_tokens = json_int(payload, "usage.input_tokens", 0);
    } else if (end->has_turn_start) {
        return;
    } else if (text_equal(type, "task_started")) {
        end->has_turn_start = true;
        life->context_window = MAX(life->context_window, json_int(payload, "model_context_window", 0));
        if (!end->turn_has_ended && life->state == LIFE_IDLE)
            life->state = LIFE_WORKING;
        if (life->state == LIFE_WORKING)
            life->since_ms = time_ms;
    } else if (text_is_one_of(type, NAMES("task_complete", "turn_aborted")) && !end->turn_has_ended) {
        read_turn_end(end, payload, time_ms);
    } else if (text_equal(type, "item_completed")) {
        read_item(end, json_object(payload, "item"));
    } else if (text_is_one_of(type, NAMES("function_call_output", "custom_tool_call_output"))) {
        map_add(&end->answered, call);
    } else if (text_is_one_of(type, NAMES("function_call", "custom_tool_call")) && !end->turn_has_ended) {
        if (!map_get(&end->answered, call, NULL))
            read_open_call(end, payload, time_ms);
        else if (life->state == LIFE_IDLE)
            life->state = LIFE_WORKING;
    }
}

void codex_read_log_end(struct life_look *look, const char *path, struct codex_thread *thread)
{
    struct life *life = &thread->life;
    read_header(look, path, thread);
    struct rollout_end end = {.look = look, .thread = thread};
    struct log_tail tail = log_tail_open(path);
    int64_t last_ms = 0;
    const char *word = NULL;
    const cJSON *line;
    for (int count = 1; !(end.has_turn_start && life->context_tokens) && (line = log_tail_record(&tail, word));
         count++) {
        last_ms = MAX(last_ms, json_time(line, "timestamp"));
        read_line(&end, line);
        if (end.turn_has_ended || life->state != LIFE_IDLE)
            log_tail_hurry(&tail);
        if (count < TELLING_LINES || !life->context_tokens)
            continue;
        if (end.turn_has_ended)
            break;
        if (life->state != LIFE_IDLE)
            word = "\"task_started\"";
    }
    log_tail_close(&tail);
    map_release(&end.answered);

    if (life->state == LIFE_WORKING && !end.has_turn_start)
        life->since_ms = 0;
    if (life->state == LIFE_QUESTION && thread->call_ms)
        life->since_ms = thread->call_ms;
    /* A limit may be over, and what an earlier process left open is not going on now. */
    if ((life->until_ms && life->until_ms <= look->now_ms) || last_ms < thread->opened_ms - CODEX_CLOCK_SLACK_MS) {
        life->state = LIFE_IDLE;
        life->detail = NULL;
        life->guessed = false;
        life->since_ms = MAX(life->since_ms, thread->opened_ms);
        life->until_ms = thread->call_ms = 0;
    }
}
