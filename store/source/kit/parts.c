#include "store/source/kit/parts.h"

#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

static const char FILES_BEGIN[] = "--- Content from referenced files ---";

static const char *part_text(const cJSON *part)
{
    return cJSON_IsString(part) ? part->valuestring : json_text(part, "text");
}

/* A lone string or part stands for a list of one. */
static const cJSON *first_part(const cJSON *content)
{
    return cJSON_IsArray(content) ? content->child : content;
}

static const cJSON *next_part(const cJSON *content, const cJSON *part)
{
    return cJSON_IsArray(content) ? part->next : NULL;
}

static bool is_from_client(const char *text)
{
    text = text_skip_space(text);
    return text_starts_with(text, "<session_context>") || text_starts_with(text, "<hook_context>") ||
           text_starts_with(text, "<system-reminder>");
}

void parts_add_typed_text(struct buf *out, const cJSON *content)
{
    struct buf typed = {0};
    for (const cJSON *part = first_part(content); part; part = next_part(content, part)) {
        const char *text = part_text(part);
        if (text && !is_from_client(text))
            buf_join(&typed, "\n", text);
        if (text && strstr(text, FILES_BEGIN))
            break;
    }
    const char *text = buf_text(&typed), *files = strstr(text, FILES_BEGIN);
    message_add_trimmed(out, text, files ? (size_t)(files - text) : typed.length);
    buf_release(&typed);
}

void parts_record_reply(struct recorder *recorder, const cJSON *content, int64_t time_ms)
{
    for (const cJSON *part = first_part(content); part; part = next_part(content, part)) {
        if (json_true(part, "thought"))
            recorder_thought(recorder, part_text(part));
        else
            recorder_reply(recorder, time_ms, part_text(part));
    }
}

const cJSON *parts_response(const cJSON *content)
{
    for (const cJSON *part = first_part(content); part; part = next_part(content, part)) {
        const cJSON *function = json_object(part, "functionResponse");
        if (function)
            return json_object(function, "response") ? json_object(function, "response") : function;
    }
    return NULL;
}

bool parts_record_snapshot(struct recorder *recorder, const char *text, int64_t time_ms)
{
    struct buf summary = {0};
    bool found = message_add_element(&summary, text, "state_snapshot");
    if (found)
        recorder_checkpoint(recorder,
                            &(struct checkpoint){.time_ms = time_ms, .sections[SECTION_OVERVIEW] = buf_text(&summary)});
    buf_release(&summary);
    return found;
}

static bool is_footer(const char *line)
{
    static const char *const LABELS[] = {"Exit Code: ",          "Signal: ",      "Background PIDs: ",
                                         "Process Group PGID: ", "Error: (none)", "</untrusted_context>"};
    for (size_t i = 0; i < COUNT_OF(LABELS); i++)
        if (text_starts_with(line, LABELS[i]))
            return true;
    return false;
}

/* A command's output comes between labelled lines: `Command:` and `Directory:` before `Output:`, and `Exit Code:` among
 * those after it. The output may hold such lines itself, so the footer is taken off from the end, and only the last
 * exit code counts. */
static void unwrap_shell_output(const char *report, struct buf *output, struct call_result *result)
{
    const char *inner = text_after(report, "<untrusted_context>\n");
    const char *start = inner ? inner : report;
    const char *label = text_starts_with(start, "Command: ") ? strstr(start, "\nOutput: ") : NULL;
    start = label ? label + 1 : start;
    start += text_starts_with(start, "Output: ") ? strlen("Output: ") : 0;
    message_add_trimmed(output, start, strlen(start));
    bool has_exit_code = false;
    for (const char *end; (end = strrchr(buf_text(output), '\n')) && is_footer(end + 1);) {
        const char *code = text_after(end + 1, "Exit Code: "), *signal = text_after(end + 1, "Signal: ");
        if (code && has_exit_code)
            break;
        has_exit_code |= code != NULL;
        if (code)
            result->exit_code = message_exit_code(code);
        if (signal && !text_starts_with(signal, "(none)") && !text_starts_with(signal, "0"))
            result->status = CALL_FAILED;
        buf_truncate(output, (size_t)(end - output->data));
    }
    if (text_starts_with(start, "Command was automatically cancelled") || text_starts_with(start, "Command timed out"))
        result->status = CALL_FAILED;
    result->output = text_equal(output->data, "(empty)") ? "" : buf_text(output);
}

static void record_edit(struct recorder *recorder, const struct call *call, const cJSON *display, const char *output)
{
    struct buf diff = {0};
    if (recorder_detail(recorder) >= DETAIL_EDITS)
        diff_add_unified(&diff, json_text(display, "fileDiff"));
    bool created = json_true(display, "isNewFile") || text_starts_with(output, "Successfully created") ||
                   text_starts_with(output, "Created new file");
    recorder_call_touches(recorder, call->id, text_or(json_text(display, "filePath"), call->subject),
                          created ? TOUCH_CREATE : TOUCH_EDIT, diff.data);
    buf_release(&diff);
}

/* The user's words come as JSON, as `**Header**: answer` lines, or as the reason for turning a plan down. */
static void record_answer(struct recorder *recorder, const char *id, const char *output)
{
    struct buf words = {0};
    cJSON *json = *output == '{' ? json_parse(output, NULL) : NULL;
    message_add_answers(&words, json_get(json, "answers"));
    cJSON_Delete(json);

    const char *line, *rest = text_after(output, "User has provided the following answers:");
    for (size_t length; text_next_line(&rest, &line, &length);) {
        const char *label_end = text_starts_with(line, "**") ? strstr(line, "**: ") : NULL;
        const char *start = label_end && label_end < line + length ? label_end + strlen("**: ") : line;
        buf_add(&words, start, (size_t)(line + length - start));
        buf_putc(&words, '\n');
    }

    const char *feedback = text_after(output, "Plan rejected. User feedback: ");
    const char *advice = feedback ? strstr(feedback, "\nRevise the plan") : NULL;
    if (feedback)
        buf_add(&words, feedback, advice ? (size_t)(advice - feedback) : strlen(feedback));
    recorder_call_answer(recorder, id, words.data);
    buf_release(&words);
}

static enum call_status status_of(const struct parts_result *result, const char *output)
{
    bool cancelled = text_equal(result->status, "cancelled") || text_starts_with(output, "[Operation Cancelled]");
    if (cancelled && output && (strstr(output, "User denied") || strstr(output, "User did not allow")))
        return CALL_DENIED;
    if (text_starts_with(output, "Plan rejected.") || text_starts_with(output, "Tool execution denied by policy"))
        return CALL_DENIED;
    if (cancelled || text_starts_with(output, "Command was cancelled by user"))
        return CALL_INTERRUPTED;
    if (text_equal(result->status, "error") || json_get(result->response, "error"))
        return CALL_FAILED;
    return CALL_OK;
}

void parts_record_result(struct recorder *recorder, const struct parts_result *result)
{
    const struct call *call = recorder_open_call(recorder, result->id);
    if (!call)
        return;
    const char *output = text_or(json_text(result->response, "output"), json_text(result->response, "error"));
    output = text_or(output, cJSON_GetStringValue(result->display));
    struct call_result ended = {
        .id = result->id, .status = status_of(result, output), .output = output, .time_ms = result->time_ms};
    struct buf unwrapped = {0};
    if (call->kind == CALL_SHELL && output && (ended.status == CALL_OK || ended.status == CALL_FAILED))
        unwrap_shell_output(output, &unwrapped, &ended);
    else if (call->kind == CALL_READ)
        recorder_call_touches(recorder, result->id, call->subject, TOUCH_READ, NULL);
    else if (call->kind == CALL_EDIT)
        record_edit(recorder, call, result->display, output);
    else if (call->kind == CALL_ASK && output)
        record_answer(recorder, result->id, output);
    recorder_result(recorder, &ended);
    buf_release(&unwrapped);
}
