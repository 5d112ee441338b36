/* One Gemini CLI message. It is written again whenever it grows, so each of its pieces counts when it first appears. */
#include "store/source/gemini_cli/gemini_cli.h"

#include "store/source/kit/message.h"
#include "store/source/kit/parts.h"
#include "store/util/text.h"

static bool is_new_piece(struct gemini_log *log, const cJSON *message, const char *piece)
{
    const char *id = json_text(message, "id");
    if (!id)
        return true;
    char *uid = xformat("%s %s", piece, id);
    bool is_new = recorder_first_sight(log->recorder, uid);
    free(uid);
    return is_new;
}

void gemini_skip_copy(struct gemini_log *log, const cJSON *message)
{
    is_new_piece(log, message, "text");
}

bool gemini_is_summary(const cJSON *message)
{
    struct buf text = {0}, summary = {0};
    if (json_is(message, "type", "user") && !json_get(message, "displayContent"))
        parts_add_typed_text(&text, json_get(message, "content"));
    /* The model may think aloud in a <scratchpad> first. */
    bool found = text_starts_with(text.data, "<") && message_add_element(&summary, text.data, "state_snapshot");
    buf_release(&text);
    buf_release(&summary);
    return found;
}

/* The client's nudges to the model. One that it sends in the middle of a turn displays as that turn's prompt. */
static bool is_from_client(const char *sent, const cJSON *message)
{
    static const char *const OPENINGS[] = {"System: Please continue.", "System: Potential loop detected.",
                                           "[Function Response: "};
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (text_starts_with(sent, OPENINGS[i]))
            return true;
    return text_equal(sent, "Please continue.") && json_get(message, "displayContent");
}

/* What the user types while the model works is wrapped in instructions. It goes with the next results of calls, or
 * alone if the turn ends first. */
static bool add_steering_hint(struct buf *out, const cJSON *message)
{
    struct buf sent = {0};
    parts_add_typed_text(&sent, json_get(message, "content"));
    bool found = text_starts_with(sent.data, "User steering update:\n<user_input>") &&
                 message_add_element(out, sent.data, "user_input");
    buf_release(&sent);
    return found;
}

bool gemini_is_only_results(const cJSON *message)
{
    struct buf hint = {0};
    bool is_only_results = parts_response(json_get(message, "content")) && !add_steering_hint(&hint, message);
    buf_release(&hint);
    return is_only_results;
}

static void read_user(struct gemini_log *log, const cJSON *message, int64_t time_ms)
{
    const cJSON *content = json_get(message, "content");
    if (gemini_is_only_results(message) || !is_new_piece(log, message, "text"))
        return;
    struct buf sent = {0}, typed = {0};
    parts_add_typed_text(&sent, content);
    if (!add_steering_hint(&typed, message))
        parts_add_typed_text(&typed, json_get(message, "displayContent"));
    if (gemini_is_summary(message))
        parts_record_snapshot(log->recorder, sent.data, time_ms);
    else if (sent.length && !is_from_client(sent.data, message) && !gemini_read_user_command(log, message, sent.data))
        recorder_prompt(log->recorder, time_ms, text_or(typed.data, sent.data), json_text(message, "id"));
    buf_release(&sent);
    buf_release(&typed);
}

static void read_thoughts(struct gemini_log *log, const cJSON *thoughts)
{
    const cJSON *thought;
    cJSON_ArrayForEach (thought, thoughts) {
        buf_truncate(&log->scratch, 0);
        if (!text_is_blank(json_text(thought, "subject")))
            buf_printf(&log->scratch, "**%s**", json_text(thought, "subject"));
        if (!text_is_blank(json_text(thought, "description")))
            buf_join(&log->scratch, "\n\n", json_text(thought, "description"));
        recorder_thought(log->recorder, log->scratch.data);
    }
}

static void count_tokens(struct gemini_log *log, const cJSON *message, int flags)
{
    const cJSON *tokens = json_object(message, "tokens");
    if (!tokens)
        return;
    recorder_usage(log->recorder, json_text(message, "id"),
                   &(struct usage){
                       .time_ms = json_time(message, "timestamp"),
                       .flags = flags,
                       .model = json_text(message, "model"),
                       .input = message_tokens(tokens, "input") + message_tokens(tokens, "tool"),
                       .cache_read = message_tokens(tokens, "cached"),
                       .output = message_tokens(tokens, "output") + message_tokens(tokens, "thoughts"),
                   });
}

static void read_model(struct gemini_log *log, const cJSON *message, int64_t time_ms)
{
    const cJSON *thoughts = json_array(message, "thoughts"), *content = json_get(message, "content");
    if (thoughts && thoughts->child && is_new_piece(log, message, "thoughts"))
        read_thoughts(log, thoughts);
    if (!text_is_blank(message_text(content, &log->scratch)) && is_new_piece(log, message, "text"))
        parts_record_reply(log->recorder, content, time_ms);
    count_tokens(log, message, 0);
    gemini_look_for_folder(log, message);
    gemini_read_calls(log, message);
}

/* These are whatever the screen showed, a mistyped command's complaint included. */
static void read_notice(struct gemini_log *log, const cJSON *message, int64_t time_ms)
{
    const char *text = message_text(json_get(message, "content"), &log->scratch);
    if (!is_new_piece(log, message, "text"))
        return;
    if (text_starts_with(text, "[API Error") || text_starts_with(text, "API Error"))
        recorder_outcome(log->recorder, time_ms, TURN_FAILED, text);
    else if (text_is_one_of(text, NAMES("Request cancelled.", "User cancelled the request.")))
        recorder_outcome(log->recorder, time_ms, TURN_ABORTED, NULL);
}

void gemini_read_message(struct gemini_log *log, const cJSON *message)
{
    const char *type = json_text(message, "type");
    int64_t time_ms = json_time(message, "timestamp");
    if (log->in_subagent)
        count_tokens(log, message, USAGE_SUBAGENT);
    else if (text_equal(type, "user"))
        read_user(log, message, time_ms);
    else if (text_equal(type, "gemini"))
        read_model(log, message, time_ms);
    else if (text_is_one_of(type, NAMES("info", "error", "warning")))
        read_notice(log, message, time_ms);
    else
        reading_unknown_type(log->reading, type);
}
