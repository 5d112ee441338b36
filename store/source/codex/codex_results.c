/* How a Codex tool call ended. Newer logs say so in an event; all say it in the text that the model was given. */
#include "store/source/codex/codex.h"

#include "store/record/shell.h"
#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_RUNNING = 16,
    LONGEST_HELD_OUTPUT = 64 * 1024
};

struct ending {
    struct call_result result;
    int64_t process; /* its number, if the command still runs */
};

static enum call_status status_of_text(const char *text)
{
    static const struct {
        const char *opening;
        enum call_status status;
    } OPENINGS[] = {
        {"aborted", CALL_INTERRUPTED},
        {"command aborted by user", CALL_INTERRUPTED},
        {"request_user_input was cancelled", CALL_INTERRUPTED},
        {"exec command rejected by user", CALL_DENIED},
        {"patch rejected by user", CALL_DENIED},
        {"patch rejected", CALL_FAILED},
        {"apply_patch verification failed", CALL_FAILED},
        {"Script failed", CALL_FAILED},
        {"exec_command failed", CALL_FAILED},
        {"write_stdin failed", CALL_FAILED},
        {"execution error", CALL_FAILED},
        {"failed in sandbox", CALL_FAILED},
        {"failed to parse function arguments", CALL_FAILED},
        {"unsupported call", CALL_FAILED},
        {"tool call error", CALL_FAILED},
    };
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (text_starts_with(text, OPENINGS[i].opening))
            return OPENINGS[i].status;
    return CALL_OK;
}

/* Lines such as "Exit code: 1" and "Wall time: …" come first, and then "Output:". */
static void read_heading(struct ending *ending, const char *text)
{
    static const char *const FIRST_LINES[] = {"Chunk ID: ", "Exit code: ", "Wall time", "Script "};
    bool has_heading = false;
    for (size_t i = 0; i < COUNT_OF(FIRST_LINES); i++)
        has_heading |= text_starts_with(text, FIRST_LINES[i]);
    const char *line;
    for (size_t length; has_heading && text_next_line(&text, &line, &length);) {
        const char *code = text_or(text_after(line, "Exit code: "), text_after(line, "Process exited with code "));
        const char *process = text_after(line, "Process running with session ID ");
        if (code)
            ending->result.exit_code = message_exit_code(code);
        if (process)
            ending->process = message_exit_code(process);
        if (text_starts_with(line, "aborted by user"))
            ending->result.status = CALL_INTERRUPTED;
        if (text_starts_with(line, "Output:")) {
            ending->result.output = text;
            return;
        }
    }
}

static cJSON *find_running(const struct codex_log *log, int64_t process)
{
    cJSON *command, *running = json_array(log->reading->state, "running");
    cJSON_ArrayForEach (command, running)
        if (json_int(command, "process", UNKNOWN) == process)
            return command;
    return NULL;
}

static void hold_output(struct codex_log *log, cJSON *command, const char *more)
{
    buf_truncate(&log->text, 0);
    buf_puts(&log->text, json_text(command, "output"));
    buf_puts(&log->text, more);
    const char *all = buf_text(&log->text);
    size_t excess = log->text.length - MIN(log->text.length, LONGEST_HELD_OUTPUT);
    cJSON_DeleteItemFromObjectCaseSensitive(command, "output");
    cJSON_AddStringToObject(command, "output", all + text_floor(all, excess));
}

static void end_running(struct codex_log *log, cJSON *command, int exit_code)
{
    recorder_result(log->recorder, &(struct call_result){json_text(command, "id"), CALL_OK, exit_code,
                                                         json_text(command, "output"), log->time_ms});
    cJSON_Delete(cJSON_DetachItemViaPointer(json_array(log->reading->state, "running"), command));
}

void codex_leave_running(struct codex_log *log)
{
    for (cJSON *running = json_array(log->reading->state, "running"); running && running->child;)
        end_running(log, running->child, 0);
}

/* A slow command answers with what it has so far, and the model polls for the rest with write_stdin. */
static void keep_running(struct codex_log *log, const struct ending *ending)
{
    cJSON *running = json_array(log->reading->state, "running"), *command = cJSON_CreateObject();
    running = running ? running : cJSON_AddArrayToObject(log->reading->state, "running");
    if (!running || !command)
        out_of_memory();
    if (cJSON_GetArraySize(running) == MOST_RUNNING)
        end_running(log, running->child, 0);
    cJSON_AddNumberToObject(command, "process", (double)ending->process);
    cJSON_AddStringToObject(command, "id", text_or(ending->result.id, ""));
    hold_output(log, command, ending->result.output);
    cJSON_AddItemToArray(running, command);
}

/* A failure is the polled command's, not the poll's. */
static void end_poll(struct codex_log *log, const struct call *poll, struct ending *ending)
{
    cJSON *arguments = json_parse(poll->arguments, NULL);
    cJSON *command = find_running(log, json_int(arguments, "session_id", 0));
    cJSON_Delete(arguments);
    if (!command || ending->result.status != CALL_OK)
        return;
    hold_output(log, command, ending->result.output);
    if (ending->process == UNKNOWN)
        end_running(log, command, ending->result.exit_code);
    ending->result.exit_code = 0;
}

/* Older versions, and scripts, give a command's result as JSON. The caller frees the tree. */
static cJSON *read_json_result(struct call_result *result)
{
    const char *text = text_skip_space(result->output);
    bool plausible = *text == '{' && strstr(text, "\"exit_code\"");
    cJSON *value = plausible ? json_parse(text, NULL) : NULL;
    if (json_text(value, "output")) {
        int64_t code = json_int(value, "metadata.exit_code", json_int(value, "exit_code", 0));
        result->exit_code = code == (int)code ? (int)code : 1;
        result->output = json_text(value, "output");
    }
    return value;
}

/* Older logs do not say what a command read, so the plainest ways to print a file stand for that. */
static void guess_reads(struct codex_log *log, const struct call *call)
{
    static const char *const PRINTERS[] = {"cat", "nl", "head", "tail", NULL};
    struct shell_line line = shell_split(call->subject);
    LIST_EACH (const struct shell_command, command, line.commands) {
        const char *const *words = command->words.items, *last = *LIST_LAST(command->words);
        bool prints = text_equal(words[0], "sed") ? command->words.count == 4 && text_equal(words[1], "-n")
                                                  : command->words.count > 1 && text_is_one_of(words[0], PRINTERS);
        if (text_equal(words[0], "cd"))
            break;
        if (!prints || strchr("-+", *last) || strpbrk(last, "*?$`~{") || !last[strspn(last, "0123456789")])
            continue;
        cJSON *arguments = json_parse(call->arguments, NULL);
        char *path = codex_resolve(log, json_text(arguments, "workdir"), last);
        recorder_call_touches(log->recorder, call->id, path, TOUCH_READ, NULL);
        free(path);
        cJSON_Delete(arguments);
    }
    shell_line_release(&line);
}

/* Each question has a list: the options chosen, and what was typed. */
static void read_answers(struct codex_log *log, const char *id, const char *output)
{
    cJSON *result = json_parse(output, NULL);
    const cJSON *question, *answer, *questions = json_object(result, "answers");
    cJSON_ArrayForEach (question, questions) {
        const cJSON *answers = json_array(question, "answers");
        cJSON_ArrayForEach (answer, answers) {
            const char *words = cJSON_GetStringValue(answer);
            recorder_call_answer(log->recorder, id, text_or(text_after(words, "user_note: "), words));
        }
    }
    cJSON_Delete(result);
}

void codex_read_output(struct codex_log *log, const cJSON *item)
{
    const char *id = json_text(item, "call_id");
    const struct call *call = recorder_open_call(log->recorder, id);
    if (!call)
        return;
    const cJSON *output = json_get(item, "output");
    const char *text = message_text(cJSON_IsObject(output) ? json_get(output, "content") : output, &log->scratch);
    bool failed = cJSON_IsFalse(json_get(output, "success"));
    struct ending ending = {{id, failed ? CALL_FAILED : status_of_text(text), 0, text, log->time_ms}, UNKNOWN};
    read_heading(&ending, text);
    bool may_be_json = (call->kind == CALL_SHELL || call->kind == CALL_EDIT) &&
                       (ending.result.output == text || text_starts_with(text, "Script "));
    cJSON *decoded = may_be_json ? read_json_result(&ending.result) : NULL;
    bool runs_on = call->kind == CALL_SHELL && ending.process != UNKNOWN;
    if (call->kind == CALL_SHELL)
        guess_reads(log, call);
    else if (call->kind == CALL_ASK)
        read_answers(log, id, text);
    else if (text_equal(call->name, "write_stdin"))
        end_poll(log, call, &ending);
    if (runs_on)
        keep_running(log, &ending);
    else
        recorder_result(log->recorder, &ending.result);
    cJSON_Delete(decoded);
}

static enum call_status status_of_end(const cJSON *end)
{
    return json_is(end, "status", "declined")                                            ? CALL_DENIED
           : json_is(end, "status", "failed") || cJSON_IsFalse(json_get(end, "success")) ? CALL_FAILED
                                                                                         : CALL_OK;
}

/* The open call that an end belongs to: that of its id, or the script that was taken for it. Else it is one of several
 * in a script, and is started here. NULL if the call has ended already. */
static const struct call *call_for_end(struct codex_log *log, const struct call_start *described)
{
    const struct call *call = recorder_open_call(log->recorder, described->id);
    if (call || !recorder_first_sight(log->recorder, described->id))
        return call;
    codex_note_answer(log);
    call = recorder_open_call(log->recorder, json_text(log->reading->state, "script"));
    if (call && call->kind == (int)described->kind && described->kind != CALL_OTHER)
        return call;
    recorder_call(log->recorder, described);
    return recorder_open_call(log->recorder, described->id);
}

void codex_read_command_end(struct codex_log *log, const char *id, const cJSON *end)
{
    if (json_is(end, "source", "user_shell") || json_is(end, "source", "unified_exec_interaction"))
        return;
    buf_truncate(&log->text, 0);
    codex_add_command(&log->text, json_get(end, "command"));
    const struct call *call =
        call_for_end(log, &(struct call_start){id, "exec_command", CALL_SHELL, buf_text(&log->text),
                                               .time_ms = log->time_ms, .folder = json_text(end, "cwd")});
    if (!call)
        return;
    const cJSON *part, *parts = json_array(end, "parsed_cmd");
    cJSON_ArrayForEach (part, parts)
        if (json_is(part, "type", "read") && !text_is_blank(json_text(part, "path"))) {
            char *path = codex_resolve(log, json_text(end, "cwd"), json_text(part, "path"));
            recorder_call_touches(log->recorder, call->id, path, TOUCH_READ, NULL);
            free(path);
        }
    int64_t code = json_int(end, "exit_code", 0);
    recorder_result(log->recorder,
                    &(struct call_result){call->id, status_of_end(end), code == (int)code ? (int)code : 1,
                                          json_text(end, "aggregated_output"), log->time_ms});
}

/* A call that was seen to start has its files from its patch, but only its end has line numbers and deleted text. */
static void record_change(struct codex_log *log, const struct call *call, const cJSON *change)
{
    const char *path = text_or(json_text(change, "move_path"), change->string), *content = json_text(change, "content");
    bool added = json_is(change, "type", "add"), deleted = json_is(change, "type", "delete");
    struct buf diff = {0};
    if (recorder_detail(log->recorder) >= DETAIL_EDITS) {
        diff_of_replacement(&diff, deleted ? content : NULL, added ? content : NULL);
        diff_add_unified(&diff, json_text(change, "unified_diff"));
    }
    enum touch_kind kind = added ? TOUCH_CREATE : TOUCH_EDIT;
    if (call->arguments && call->kind == CALL_EDIT)
        recorder_call_corrects_diff(log->recorder, call->id, path, diff.data);
    else
        recorder_call_touches(log->recorder, call->id, path, deleted ? TOUCH_DELETE : kind, diff.data);
    buf_release(&diff);
}

void codex_read_patch_end(struct codex_log *log, const char *id, const cJSON *end)
{
    const cJSON *change, *changes = json_object(end, "changes");
    buf_truncate(&log->text, 0);
    cJSON_ArrayForEach (change, changes)
        buf_join(&log->text, ", ", change->string);
    const struct call *call = call_for_end(
        log, &(struct call_start){id, "apply_patch", CALL_EDIT, buf_text(&log->text), .time_ms = log->time_ms});
    if (!call)
        return;
    cJSON_ArrayForEach (change, changes)
        record_change(log, call, change);
    const char *output = text_or(json_text(end, "stderr"), json_text(end, "stdout"));
    recorder_result(log->recorder, &(struct call_result){call->id, status_of_end(end), 0, output, log->time_ms});
}

/* The text for the model does not say whether the tool failed. */
void codex_read_mcp_end(struct codex_log *log, const char *id, const cJSON *end)
{
    const cJSON *invocation = json_object(end, "invocation") ? json_object(end, "invocation") : end;
    const cJSON *answer = json_get(end, json_get(end, "result.Ok") ? "result.Ok" : "result");
    const char *error = text_or(json_text(end, "result.Err"), json_text(end, "error.message"));
    buf_truncate(&log->text, 0);
    buf_printf(&log->text, "mcp__%s__%s", text_or(json_text(invocation, "server"), ""),
               text_or(json_text(invocation, "tool"), ""));
    if (!call_for_end(log, &(struct call_start){id, log->text.data, .arguments = json_get(invocation, "arguments"),
                                                .time_ms = log->time_ms}))
        return;
    enum call_status status = error || json_true(answer, "isError") ? CALL_FAILED : status_of_end(end);
    const char *output = error ? error : message_text(json_get(answer, "content"), &log->scratch);
    recorder_result(log->recorder, &(struct call_result){id, status, 0, output, log->time_ms});
}

void codex_read_user_command(struct codex_log *log, const char *text)
{
    struct buf command = {0}, result = {0};
    message_add_element(&command, text, "command");
    message_add_element(&result, text, "result");
    struct ending ending = {{NULL, CALL_OK, 0, result.data, log->time_ms}, UNKNOWN};
    read_heading(&ending, result.data);
    recorder_call(log->recorder, &(struct call_start){NULL, "shell", CALL_SHELL, command.data, .by_user = true,
                                                      .time_ms = log->time_ms});
    recorder_result(log->recorder, &ending.result);
    buf_release(&command);
    buf_release(&result);
}
