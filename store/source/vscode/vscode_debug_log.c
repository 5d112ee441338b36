/* A debug log: every model call with its tokens, and the conversation with each text cut at 5,000 characters. */
#include "store/source/kit/copilot/copilot_tools.h"
#include "store/source/kit/copilot/copilot_usage.h"
#include "store/source/kit/copilot/copilot_words.h"
#include "store/source/kit/refs.h"
#include "store/source/vscode/vscode.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_ESCAPE = 12 /* a surrogate pair */
};

struct log {
    struct vscode_merge *merge;
    struct recorder *recorder;
    const struct unit_file *file;
    struct arena arena; /* for one span */
};

static const char *cut_mark(const char *text)
{
    const char *mark = strstr(text, "...[truncated");
    return mark || !text_ends_with(text, "[truncated]") ? mark : text + strlen(text) - strlen("[truncated]");
}

/* The string that follows `opening` in JSON that was cut short, or NULL. */
static const char *salvage_string(struct arena *arena, const char *json, const char *opening)
{
    const char *start = json ? strstr(json, opening) : NULL;
    if (!start)
        return NULL;
    start += strlen(opening);
    const char *mark = cut_mark(start), *end = start;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    bool cut = !*end;
    end = cut && mark ? mark : end;
    /* The cut may have split an escape. */
    for (const char *last = end; end >= start && last - end <= LONGEST_ESCAPE; end--) {
        cJSON *parsed = json_parse(arena_printf(arena, "\"%.*s\"", (int)(end - start), start), NULL);
        const char *text = parsed ? arena_printf(arena, "%s%s", json_text(parsed, ""), cut ? " " ELLIPSIS : "") : NULL;
        cJSON_Delete(parsed);
        if (text)
            return text;
    }
    return NULL;
}

/* The store has prompts whole. */
static const char *whole_prompt(const struct log *log, const char *prompt)
{
    const char *mark = cut_mark(prompt);
    for (size_t i = 0; mark && i < log->merge->stored->turns.count; i++) {
        const char *stored = log->merge->stored->turns.items[i].prompt;
        if (stored && strncmp(stored, prompt, (size_t)(mark - prompt)) == 0)
            return stored;
    }
    return prompt;
}

static void take_prompt(struct log *log, const cJSON *span, int64_t time_ms)
{
    const char *prompt = json_text(span, "attrs.content");
    if (prompt && !text_is_blank(prompt) && !copilot_is_button(prompt) && vscode_is_news(log->merge, time_ms, prompt))
        recorder_prompt(log->recorder, time_ms, whole_prompt(log, prompt), NULL);
}

static void take_response(struct log *log, const cJSON *span, int64_t time_ms)
{
    const char *response = text_or(json_text(span, "attrs.response"), "");
    recorder_thought(log->recorder, json_text(span, "attrs.reasoning"));
    cJSON *parsed = json_parse(response, NULL);
    if (!parsed)
        recorder_reply(log->recorder, time_ms,
                       text_starts_with(response, "[{")
                           ? salvage_string(&log->arena, response, "\"type\":\"text\",\"content\":\"")
                           : response);
    const cJSON *message, *messages = json_array(parsed, "");
    cJSON_ArrayForEach (message, messages) {
        const cJSON *part, *parts = json_array(message, "parts");
        cJSON_ArrayForEach (part, parts)
            if (json_is(part, "type", "text"))
                recorder_reply(log->recorder, time_ms, json_text(part, "content"));
    }
    cJSON_Delete(parsed);
}

static cJSON *arguments_of(struct log *log, const cJSON *span)
{
    static const char *const WORTH_SALVAGING[] = {"filePath",  "command",   "input",      "content",
                                                  "oldString", "newString", "description"};
    const char *json = text_or(json_text(span, "attrs.args"), "");
    cJSON *arguments = json_parse(json, NULL);
    if (arguments)
        return arguments;
    arguments = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(WORTH_SALVAGING); i++) {
        const char *value =
            salvage_string(&log->arena, json, arena_printf(&log->arena, "\"%s\":\"", WORTH_SALVAGING[i]));
        if (value)
            cJSON_AddStringToObject(arguments, WORTH_SALVAGING[i], value);
    }
    return arguments;
}

static void take_call(struct log *log, const cJSON *span, int64_t time_ms)
{
    cJSON *arguments = arguments_of(log, span);
    const char *id = json_text(span, "spanId"), *error = json_text(span, "attrs.error");
    const char *output = text_or(error, json_text(span, "attrs.result"));
    copilot_start_call(log->recorder,
                       (struct call_start){id, json_text(span, "name"), .arguments = arguments, .time_ms = time_ms});
    const struct call *call = recorder_open_call(log->recorder, id);
    copilot_finish_call(log->recorder,
                        (struct call_result){
                            .id = id,
                            .status = error || json_is(span, "status", "error") ? CALL_FAILED : CALL_OK,
                            .exit_code = call && call->kind == CALL_SHELL ? copilot_exit_code(output) : 0,
                            .output = output,
                            .time_ms = time_ms ? time_ms + MAX(json_int(span, "dur", 0), 0) : 0,
                        });
    cJSON_Delete(arguments);
}

/* A transcript has a command without what it printed, so its commits and pull requests show only here. */
static void take_refs(struct log *log, const cJSON *span, int64_t time_ms)
{
    if (!json_is(span, "name", "run_in_terminal") || json_is(span, "status", "error"))
        return;
    cJSON *arguments = arguments_of(log, span);
    struct call call = {.turn = recorder_turn_at(log->recorder, time_ms),
                        .time_ms = time_ms,
                        .kind = CALL_SHELL,
                        .subject = json_text(arguments, "command"),
                        .status = CALL_OK};
    struct history found = {0};
    refs_from_call(&found, &call, json_text(span, "attrs.result"), &(int64_t){0});
    LIST_EACH (const struct ref, ref, found.refs)
        recorder_ref(log->recorder, ref);
    history_release(&found);
    cJSON_Delete(arguments);
}

static void take_request(struct log *log, const cJSON *span, int64_t time_ms)
{
    struct vscode_merge *merge = log->merge;
    struct usage usage = copilot_usage_of(json_get(span, "attrs"), time_ms);
    if (usage.input <= 0 && usage.output <= 0)
        return;
    usage.model =
        arena_strdup(&merge->logged.arena, text_or(usage.model, text_after(json_text(span, "name"), "chat:")));
    copilot_usage_charge(&usage, copilot_nano_aiu(span, "attrs.copilotUsageNanoAiu"));
    if (text_starts_with(json_text(span, "attrs.debugName"), "summarize") ||
        text_starts_with(path_name(log->file->path), "summarize"))
        usage.flags |= USAGE_COMPACTION;
    else if (log->file->role == VSCODE_ERRAND_LOG)
        usage.flags |= USAGE_SIDE;
    if (log->file->role != VSCODE_ERRAND_LOG) {
        merge->logged_from_ms = merge->logged_from_ms ? MIN(merge->logged_from_ms, time_ms) : time_ms;
        merge->logged_until_ms = MAX(merge->logged_until_ms, time_ms);
    }
    LIST_ADD(merge->logged.usage, usage);
}

static void take_conversation(struct log *log, const cJSON *span, int64_t time_ms)
{
    static const char *const TYPES[] = {"agent_response", "tool_call",         "session_start", "turn_start",
                                        "turn_end",       "child_session_ref", "subagent",      "hook",
                                        "discovery",      "generic",           "error",         NULL};
    const char *type = json_text(span, "type");
    bool adding = log->merge->adding;
    if (text_equal(type, "user_message"))
        take_prompt(log, span, time_ms);
    else if (text_equal(type, "tool_call"))
        (adding ? take_call : take_refs)(log, span, time_ms);
    else if (adding && text_equal(type, "agent_response"))
        take_response(log, span, time_ms);
    else if (adding && text_equal(type, "llm_request") && json_is(span, "status", "error"))
        recorder_outcome(log->recorder, time_ms, TURN_FAILED, json_text(span, "attrs.error"));
    else if (!text_equal(type, "llm_request") && !text_is_one_of(type, TYPES))
        reading_unknown_type(log->merge->reading, type);
    if (log->merge->adding)
        log->merge->known_until_ms = MAX(log->merge->known_until_ms, recorder_session(log->recorder)->updated_ms);
}

static void take_span(void *context, const cJSON *span)
{
    struct log *log = context;
    int64_t time_ms = json_time(span, "ts");
    const char *id = json_text(span, "spanId");
    /* Span ids start again when VS Code does. */
    if (id && !recorder_first_sight(log->recorder, arena_printf(&log->arena, "%s %s %" PRId64, id,
                                                                text_or(json_text(span, "type"), ""), time_ms)))
        return;
    if (json_is(span, "type", "llm_request"))
        take_request(log, span, time_ms);
    if (log->file->role != VSCODE_ERRAND_LOG)
        take_conversation(log, span, time_ms);
    arena_release(&log->arena);
}

bool vscode_read_debug_log(struct vscode_merge *merge, const struct unit_file *file, struct error *err)
{
    struct log log = {merge, merge->reading->recorder, file, {0}};
    bool ok = reading_file(merge->reading, file->path, take_span, &log, err);
    arena_release(&log.arena);
    return ok;
}
