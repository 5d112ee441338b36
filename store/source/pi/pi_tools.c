/* Pi's tools: what each call is about, how it ended, and what it did to files. */
#include "store/source/pi/pi.h"

#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/kit/recorder_gaps.h"
#include "store/source/kit/tools.h"
#include "store/util/text.h"

#include <string.h>

static const struct tool TOOLS[] = {
    {"bash", CALL_SHELL, "command"},
    {"read", CALL_READ, "path file_path"},
    {"edit", CALL_EDIT, "path file_path"},
    {"write", CALL_EDIT, "path file_path"},
    {"grep", CALL_SEARCH, "pattern"},
    {"find", CALL_SEARCH, "pattern"},
    {"ls", CALL_SEARCH, "path"},
    {"subagent", CALL_AGENT, "task agent"},
    {NULL, CALL_OTHER, "description query url task"},
};

/* Older versions have one replacement in the arguments themselves, and newer ones a list. */
static void note_edit(struct pi_log *log, const char *id, const char *path, const cJSON *arguments)
{
    const cJSON *edit, *edits = json_array(arguments, "edits");
    cJSON_ArrayForEach (edit, edits)
        recorder_call_edits(log->recorder, id, path, text_or(json_text(edit, "oldText"), ""),
                            json_text(edit, "newText"));
    if (!edits)
        recorder_call_edits(log->recorder, id, path, text_or(json_text(arguments, "oldText"), ""),
                            json_text(arguments, "newText"));
}

/* Pi drops an @ before a path, and takes ~ for the home folder. */
static const char *path_meant(const char *typed, struct buf *out)
{
    const char *path = text_or(text_after(typed, "@"), typed), *below_home = text_after(path, "~/");
    const char *home = getenv("HOME");
    if (!below_home || !home)
        return path;
    buf_printf(out, "%s/%s", home, below_home);
    return buf_text(out);
}

void pi_read_call(struct pi_log *log, const cJSON *block)
{
    const char *id = json_text(block, "id"), *name = json_text(block, "name");
    const cJSON *arguments = json_get(block, "arguments");
    const struct tool *tool = tool_named(TOOLS, name);
    const char *subject = tool_subject(tool, arguments, &log->scratch);
    struct buf path = {0};
    if (tool->kind == CALL_READ || tool->kind == CALL_EDIT)
        subject = path_meant(subject, &path);
    recorder_call(log->recorder, &(struct call_start){.id = id,
                                                      .name = name,
                                                      .kind = tool->kind,
                                                      .subject = subject,
                                                      .arguments = arguments,
                                                      .time_ms = log->time_ms});
    if (tool->kind == CALL_READ)
        recorder_call_touches(log->recorder, id, subject, TOUCH_READ, NULL);
    else if (text_equal(name, "write"))
        recorder_call_writes(log->recorder, id, subject, json_text(arguments, "content"));
    else if (tool->kind == CALL_EDIT)
        note_edit(log, id, subject, arguments);
    buf_release(&path);
}

static const char *last_line(const char *text)
{
    const char *end = text ? strrchr(text, '\n') : NULL;
    return end ? end + 1 : text;
}

void pi_read_result(struct pi_log *log, const cJSON *message)
{
    struct call_result result = {.id = json_text(message, "toolCallId"), .status = CALL_OK, .time_ms = log->time_ms};
    result.output = message_text(json_get(message, "content"), &log->scratch);
    if (json_true(message, "isError")) {
        const char *verdict = last_line(result.output);
        bool aborted = text_is_one_of(verdict, NAMES("Command aborted", "Operation aborted"));
        result.status = aborted ? CALL_INTERRUPTED : CALL_FAILED;
        result.exit_code = message_exit_code(text_after(verdict, "Command exited with code "));
    }
    /* The patch has whole lines in their context, where the arguments may have only part of one. */
    const char *patch = json_text(message, "details.patch");
    if (patch && recorder_detail(log->recorder) >= DETAIL_EDITS) {
        struct buf diff = {0};
        diff_add_unified(&diff, patch);
        recorder_call_corrects_diff(log->recorder, result.id, NULL, buf_text(&diff));
        buf_release(&diff);
    }
    const struct call *call = recorder_open_call(log->recorder, result.id);
    if (call && result.status == CALL_OK && (call->kind == CALL_READ || call->kind == CALL_EDIT))
        recorder_file_exists(log->recorder, call->subject);
    recorder_result(log->recorder, &result);
}

void pi_read_user_command(struct pi_log *log, const char *id, const cJSON *message)
{
    recorder_call(log->recorder, &(struct call_start){.id = id,
                                                      .name = "bash",
                                                      .kind = CALL_SHELL,
                                                      .subject = json_text(message, "command"),
                                                      .by_user = true,
                                                      .time_ms = log->time_ms});
    recorder_result(log->recorder,
                    &(struct call_result){.id = id,
                                          .status = json_true(message, "cancelled") ? CALL_INTERRUPTED : CALL_OK,
                                          .exit_code = (int)json_int(message, "exitCode", 0),
                                          .output = json_text(message, "output"),
                                          .time_ms = log->time_ms});
}
