/* Gemini CLI's calls. Each stands in its message, first as scheduled and then again with its result. */
#include "store/source/gemini_cli/gemini_cli.h"

#include "store/source/kit/message.h"
#include "store/source/kit/parts.h"
#include "store/source/kit/tools.h"
#include "store/util/text.h"

#include <string.h>

static const struct tool TOOLS[] = {
    {"run_shell_command", CALL_SHELL, "command"},
    {"read_file", CALL_READ, "file_path absolute_path"},
    {"replace", CALL_EDIT, "file_path"},
    {"write_file", CALL_EDIT, "file_path"},
    {"grep_search", CALL_SEARCH, "pattern"},
    {"search_file_content", CALL_SEARCH, "pattern"},
    {"glob", CALL_SEARCH, "pattern"},
    {"list_directory", CALL_SEARCH, "dir_path path"},
    {"read_many_files", CALL_SEARCH, "include paths"},
    {"write_todos", CALL_PLAN, "todos"},
    {"google_web_search", CALL_WEB, "query"},
    {"web_fetch", CALL_WEB, "url prompt"},
    {"invoke_agent", CALL_AGENT, "prompt agent_name"},
    {"delegate_to_agent", CALL_AGENT, "objective agent_name"},
    {"codebase_investigator", CALL_AGENT, "objective"},
    {"ask_user", CALL_ASK, "questions"},
    {"exit_plan_mode", CALL_ASK, "plan_path plan_filename"},
    {"activate_skill", CALL_SKILL, "name"},
    {NULL, CALL_OTHER, "description title query fact"},
};

static void start_call(struct gemini_log *log, const cJSON *call, int64_t time_ms)
{
    const char *name = json_text(call, "name");
    const struct tool *tool = tool_named(TOOLS, name);
    const cJSON *arguments = json_get(call, "args");
    recorder_call(log->recorder, &(struct call_start){.id = json_text(call, "id"),
                                                      .name = name,
                                                      .kind = tool->kind,
                                                      .subject = tool_subject(tool, arguments, &log->scratch),
                                                      .arguments = arguments,
                                                      .folder = text_or(json_text(arguments, "dir_path"),
                                                                        json_text(arguments, "directory")),
                                                      .time_ms = time_ms});
}

/* Once the client has synced its history, each call of a reply holds the responses to all of them. */
static const cJSON *response_of(const cJSON *call)
{
    const cJSON *part, *parts = json_array(call, "result");
    const char *id = json_text(call, "id");
    cJSON_ArrayForEach (part, parts)
        if (id && json_is(part, "functionResponse.id", id))
            return parts_response(part);
    return parts_response(json_get(call, "result"));
}

void gemini_read_calls(struct gemini_log *log, const cJSON *message)
{
    int64_t asked_ms = json_time(message, "timestamp");
    const cJSON *call, *calls = json_array(message, "toolCalls");
    cJSON_ArrayForEach (call, calls) {
        const char *id = json_text(call, "id"), *status = json_text(call, "status");
        char *uid = xformat("call %s %s", text_or(json_text(message, "id"), ""), text_or(id, ""));
        if (recorder_first_sight(log->recorder, uid))
            start_call(log, call, asked_ms);
        free(uid);
        if (text_is_one_of(status, NAMES("success", "error", "cancelled")))
            parts_record_result(log->recorder, &(struct parts_result){.id = id,
                                                                      .status = status,
                                                                      .response = response_of(call),
                                                                      .display = json_get(call, "resultDisplay"),
                                                                      .time_ms = json_time(call, "timestamp")});
    }
}

bool gemini_read_user_command(struct gemini_log *log, const cJSON *message, const char *text)
{
    static const char BETWEEN[] = "\n```\n\nThis produced the following result:\n```\n", END[] = "\n```";
    const char *start = text_after(text, "I ran the following shell command:\n```sh\n");
    const char *between = start ? strstr(start, BETWEEN) : NULL;
    if (!between)
        return false;
    const char *id = json_text(message, "id"), *rest = between + strlen(BETWEEN);
    char *command = xstrndup(start, (size_t)(between - start));
    char *output = xstrndup(rest, strlen(rest) - (text_ends_with(rest, END) ? strlen(END) : 0));
    int64_t time_ms = json_time(message, "timestamp");
    recorder_call(log->recorder, &(struct call_start){.id = id,
                                                      .name = "run_shell_command",
                                                      .kind = CALL_SHELL,
                                                      .subject = command,
                                                      .by_user = true,
                                                      .time_ms = time_ms});
    recorder_result(log->recorder, &(struct call_result){
                                       .id = id,
                                       .status = CALL_OK,
                                       .exit_code = message_exit_code(text_after(output, "Command exited with code ")),
                                       .output = output,
                                       .time_ms = time_ms});
    free(command);
    free(output);
    return true;
}
