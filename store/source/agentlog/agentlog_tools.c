/* Tool calls in AgentLog, which keeps each as one entry under whatever name the agent's own client has for it. */
#include "store/source/agentlog/agentlog.h"

#include "store/source/kit/message.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

#define PATH_KEYS NAMES("filePath", "file_path", "path", "target_file")

static const struct family {
    enum call_kind kind;
    const char *const *names, *const *subject_keys;
} FAMILIES[] = {
    {CALL_SHELL,
     NAMES("bash", "shell", "exec", "execute_command", "run_command", "run_terminal_cmd", "run_in_terminal"),
     NAMES("command", "cmd")},
    {CALL_READ, NAMES("read", "read_file", "view"), PATH_KEYS},
    {CALL_EDIT,
     NAMES("edit", "multiedit", "write", "edit_file", "write_file", "write_to_file", "replace_in_file",
           "search_replace"),
     PATH_KEYS},
    {CALL_SEARCH, NAMES("grep", "glob", "list", "search_files", "list_files", "codebase_search"),
     NAMES("pattern", "query", "regex", "path")},
    {CALL_WEB, NAMES("webfetch", "websearch", "web_fetch", "web_search"), NAMES("url", "query")},
    {CALL_AGENT, NAMES("task", "agent"), NAMES("description")},
    {CALL_PLAN, NAMES("todowrite"), NAMES("todos")},
    {CALL_ASK, NAMES("question", "askuserquestion", "ask_followup_question"), NAMES("question")},
    {CALL_SKILL, NAMES("skill"), NAMES("name", "skill")},
    {CALL_OTHER, NULL, NAMES("description")},
};

static const struct family *family_of(const char *name)
{
    const struct family *family = FAMILIES;
    for (; family->names; family++)
        for (const char *const *known = family->names; *known; known++)
            if (strcasecmp(*known, text_or(name, "")) == 0)
                return family;
    return family;
}

/* Input that is no JSON is written as `key=value`, or is the subject alone. */
static const char *subject_of(const struct family *family, const cJSON *input, struct buf *list)
{
    const char *plain = cJSON_GetStringValue(input);
    for (const char *const *key = family->subject_keys; *key; key++) {
        const char *subject = text_or(json_text(input, *key), text_after(text_after(plain, *key), "="));
        if (subject)
            return subject;
    }
    if (family->kind == CALL_PLAN)
        message_add_checklist(list, json_array(input, "todos"), "content");
    else if (family->kind == CALL_ASK)
        message_add_questions(list, input);
    return text_or(list->data, plain);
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
    const struct family *family = family_of(name);
    struct buf list = {0}, json = {0};
    const char *subject = subject_of(family, input, &list);
    recorder_call(recorder, &(struct call_start){NULL, name, family->kind, subject, input, .time_ms = time_ms});
    /* Free text may describe a file without being its path. */
    const char *path = subject && subject == encoded && strpbrk(subject, " \n=") ? NULL : subject;
    if (family->kind == CALL_READ)
        recorder_call_touches(recorder, NULL, path, TOUCH_READ, NULL);
    else if (family->kind == CALL_EDIT && path)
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
