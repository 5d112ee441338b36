/* Tool calls in AgentLog, which keeps each as one entry under whatever name the agent's own client has for it. */
#include "store/source/agentlog/agentlog.h"

#include "store/source/kit/tools.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define COMMAND_KEYS "command cmd"
#define PATH_KEYS "filePath file_path path target_file"
#define SEARCH_KEYS "pattern query regex path"

/* In small letters, since clients differ in that alone. */
static const struct tool TOOLS[] = {
    {"bash", CALL_SHELL, COMMAND_KEYS},
    {"shell", CALL_SHELL, COMMAND_KEYS},
    {"exec", CALL_SHELL, COMMAND_KEYS},
    {"execute_command", CALL_SHELL, COMMAND_KEYS},
    {"run_command", CALL_SHELL, COMMAND_KEYS},
    {"run_terminal_cmd", CALL_SHELL, COMMAND_KEYS},
    {"run_in_terminal", CALL_SHELL, COMMAND_KEYS},
    {"read", CALL_READ, PATH_KEYS},
    {"read_file", CALL_READ, PATH_KEYS},
    {"view", CALL_READ, PATH_KEYS},
    {"edit", CALL_EDIT, PATH_KEYS},
    {"multiedit", CALL_EDIT, PATH_KEYS},
    {"write", CALL_EDIT, PATH_KEYS},
    {"edit_file", CALL_EDIT, PATH_KEYS},
    {"write_file", CALL_EDIT, PATH_KEYS},
    {"write_to_file", CALL_EDIT, PATH_KEYS},
    {"replace_in_file", CALL_EDIT, PATH_KEYS},
    {"search_replace", CALL_EDIT, PATH_KEYS},
    {"grep", CALL_SEARCH, SEARCH_KEYS},
    {"glob", CALL_SEARCH, SEARCH_KEYS},
    {"list", CALL_SEARCH, SEARCH_KEYS},
    {"search_files", CALL_SEARCH, SEARCH_KEYS},
    {"list_files", CALL_SEARCH, SEARCH_KEYS},
    {"codebase_search", CALL_SEARCH, SEARCH_KEYS},
    {"webfetch", CALL_WEB, "url query"},
    {"websearch", CALL_WEB, "url query"},
    {"web_fetch", CALL_WEB, "url query"},
    {"web_search", CALL_WEB, "url query"},
    {"task", CALL_AGENT, "description"},
    {"agent", CALL_AGENT, "description"},
    {"todowrite", CALL_PLAN, "todos"},
    {"question", CALL_ASK, "question questions"},
    {"askuserquestion", CALL_ASK, "question questions"},
    {"ask_followup_question", CALL_ASK, "question questions"},
    {"skill", CALL_SKILL, "name skill"},
    {NULL, CALL_OTHER, "description"},
};

static const struct tool *tool_in_any_case(const char *name)
{
    struct buf folded = {0};
    text_add_folded(&folded, name, strlen(text_or(name, "")));
    const struct tool *tool = tool_named(TOOLS, folded.data);
    buf_release(&folded);
    return tool;
}

/* Input that is no JSON is written as `key=value`, or is the subject alone. */
static const char *subject_of(const struct tool *tool, const cJSON *input, struct buf *scratch)
{
    const char *plain = cJSON_GetStringValue(input);
    if (!plain)
        return text_or(tool_subject(tool, input, scratch), NULL);
    for (const char *rest = tool->subject; tool_next_key(&rest, scratch);) {
        const char *value = text_after(text_after(plain, buf_text(scratch)), "=");
        if (value)
            return value;
    }
    return plain;
}

static bool is_first_edit(struct recorder *recorder, const char *path)
{
    char *whole = path_resolve(recorder_session(recorder)->cwd, path);
    bool first = recorder_first_sight(recorder, whole);
    free(whole);
    return first;
}

static void record_edit(struct recorder *recorder, const char *path, const cJSON *input)
{
    const char *before = json_text(input, json_get(input, "oldString") ? "oldString" : "old_string");
    const char *after = text_or(json_text(input, "newString"), json_text(input, "new_string"));
    is_first_edit(recorder, path);
    recorder_call_edits(recorder, NULL, path, text_or(before, ""), text_or(after, json_text(input, "content")));
}

void agentlog_record_call(struct recorder *recorder, const cJSON *entry, int64_t time_ms)
{
    const char *name = json_text(entry, "toolName"), *encoded = json_text(entry, "toolInput");
    cJSON *decoded = text_starts_with(text_skip_space(encoded), "{") ? json_parse(encoded, NULL) : NULL;
    const cJSON *input = decoded ? decoded : json_get(entry, "toolInput");
    const struct tool *tool = tool_in_any_case(name);
    struct buf list = {0}, json = {0};
    const char *subject = subject_of(tool, input, &list);
    recorder_call(recorder, &(struct call_start){NULL, name, tool->kind, subject, input, .time_ms = time_ms});
    /* Free text may describe a file without being its path. */
    const char *path = subject && subject == encoded && strpbrk(subject, " \n=") ? NULL : subject;
    if (tool->kind == CALL_READ)
        recorder_call_touches(recorder, NULL, path, TOUCH_READ, NULL);
    else if (tool->kind == CALL_EDIT && path)
        record_edit(recorder, path, input);
    const cJSON *output = json_get(entry, json_get(entry, "result")       ? "result"
                                          : json_get(entry, "toolResult") ? "toolResult"
                                                                          : "content");
    if (output && !cJSON_IsString(output))
        json_put_value(&json, NULL, output, SIZE_MAX);
    recorder_result(recorder,
                    &(struct call_result){NULL, CALL_OK, 0, text_or(json.data, cJSON_GetStringValue(output)), time_ms});
    buf_release(&json);
    buf_release(&list);
    cJSON_Delete(decoded);
}

void agentlog_record_affected_files(struct recorder *recorder, const cJSON *paths, int64_t time_ms)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, paths) {
        const char *path = cJSON_GetStringValue(item);
        if (!text_is_blank(path) && is_first_edit(recorder, path))
            recorder_touch(recorder, &(struct touch){.turn = recorder_turn_count(recorder) - 1,
                                                     .time_ms = time_ms,
                                                     .path = path,
                                                     .kind = TOUCH_EDIT});
    }
}
