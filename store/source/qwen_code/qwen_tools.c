/* Qwen Code's calls and their results. */
#include "store/source/qwen_code/qwen_code.h"

#include "store/source/kit/parts.h"
#include "store/source/kit/tools.h"
#include "store/util/text.h"

static const struct tool TOOLS[] = {
    {"run_shell_command", CALL_SHELL, "command"},
    {"read_file", CALL_READ, "file_path absolute_path"},
    {"edit", CALL_EDIT, "file_path"},
    {"replace", CALL_EDIT, "file_path"},
    {"write_file", CALL_EDIT, "file_path"},
    {"notebook_edit", CALL_EDIT, "notebook_path file_path"},
    {"grep_search", CALL_SEARCH, "pattern"},
    {"search_file_content", CALL_SEARCH, "pattern"},
    {"glob", CALL_SEARCH, "pattern"},
    {"list_directory", CALL_SEARCH, "path"},
    {"todo_write", CALL_PLAN, "todos"},
    {"web_search", CALL_WEB, "query"},
    {"web_fetch", CALL_WEB, "url"},
    {"agent", CALL_AGENT, "description"},
    {"task", CALL_AGENT, "description"},
    {"ask_user_question", CALL_ASK, "questions"},
    {"exit_plan_mode", CALL_ASK, "plan"},
    {"skill", CALL_SKILL, "skill"},
    {NULL, CALL_OTHER, "description subject query fact"},
};

void qwen_read_calls(struct qwen_log *log, const cJSON *parts)
{
    const cJSON *part;
    cJSON_ArrayForEach (part, parts) {
        const cJSON *call = json_object(part, "functionCall"), *arguments = json_get(call, "args");
        if (!call)
            continue;
        const struct tool *tool = tool_named(TOOLS, json_text(call, "name"));
        recorder_call(log->recorder, &(struct call_start){.id = json_text(call, "id"),
                                                          .name = json_text(call, "name"),
                                                          .kind = tool->kind,
                                                          .subject = tool_subject(tool, arguments, &log->scratch),
                                                          .arguments = arguments,
                                                          .folder = json_text(arguments, "directory"),
                                                          .time_ms = log->time_ms});
    }
}

/* Older versions put all results of a reply on one line, and say no more of them than the model was told. */
void qwen_read_results(struct qwen_log *log, const cJSON *line)
{
    const cJSON *part, *parts = json_array(line, "message.parts"), *details = json_object(line, "toolCallResult");
    const char *detailed = json_text(details, "callId");
    cJSON_ArrayForEach (part, parts) {
        struct parts_result result = {.id = text_or(json_text(part, "functionResponse.id"), detailed),
                                      .response = parts_response(part),
                                      .time_ms = log->time_ms};
        if (!detailed || text_equal(result.id, detailed)) {
            result.status = json_text(details, "status");
            result.display = json_get(details, "resultDisplay");
        }
        if (result.response)
            parts_record_result(log->recorder, &result);
    }
}
