#include "store/source/kit/copilot/copilot_tools.h"

#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/kit/tools.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    EXIT_NOTE_BYTES = 80
};

/* A tool without a `subject` is about the files that it reads or edits. */
static const struct tool TOOLS[] = {
    /* Copilot CLI */
    {"bash", CALL_SHELL, "command"},
    {"powershell", CALL_SHELL, "command"},
    {"local_shell", CALL_SHELL, "command"},
    {"view", CALL_READ, NULL},
    {"create", CALL_EDIT, NULL},
    {"edit", CALL_EDIT, NULL},
    {"str_replace", CALL_EDIT, NULL},
    {"insert", CALL_EDIT, NULL},
    {"str_replace_editor", CALL_EDIT, NULL},
    {"apply_patch", CALL_EDIT, NULL},
    {"grep", CALL_SEARCH, "pattern"},
    {"rg", CALL_SEARCH, "pattern"},
    {"glob", CALL_SEARCH, "pattern"},
    {"web_fetch", CALL_WEB, "url"},
    {"web_search", CALL_WEB, "query"},
    {"task", CALL_AGENT, "description"},
    {"update_todo", CALL_PLAN, "todos"},
    {"ask_user", CALL_ASK, "question message"},
    {"skill", CALL_SKILL, "skill"},
    {"report_intent", CALL_OTHER, "intent"},
    {"task_complete", CALL_OTHER, "summary"},
    {"exit_plan_mode", CALL_ASK, "summary"},
    /* VS Code */
    {"run_in_terminal", CALL_SHELL, "command"},
    {"runInTerminal", CALL_SHELL, "command"},
    {"read_file", CALL_READ, NULL},
    {"view_image", CALL_READ, NULL},
    {"create_file", CALL_EDIT, NULL},
    {"replace_string_in_file", CALL_EDIT, NULL},
    {"multi_replace_string_in_file", CALL_EDIT, NULL},
    {"insert_edit_into_file", CALL_EDIT, NULL},
    {"edit_notebook_file", CALL_EDIT, NULL},
    {"create_directory", CALL_OTHER, "dirPath"},
    {"list_dir", CALL_SEARCH, "path"},
    {"grep_search", CALL_SEARCH, "query"},
    {"file_search", CALL_SEARCH, "query"},
    {"semantic_search", CALL_SEARCH, "query"},
    {"list_code_usages", CALL_SEARCH, "symbolName"},
    {"fetch_webpage", CALL_WEB, "urls"},
    {"runSubagent", CALL_AGENT, "description"},
    {"search_subagent", CALL_AGENT, "description"},
    {"manage_todo_list", CALL_PLAN, "todoList"},
    {"ask_questions", CALL_ASK, "questions"},
    {"vscode_askQuestions", CALL_ASK, "questions"},
    {NULL, CALL_OTHER, "description"},
};

bool copilot_tool_touch(const char *name, enum touch_kind *kind)
{
    const struct tool *tool = tool_named(TOOLS, name);
    *kind = tool->kind == CALL_READ ? TOUCH_READ : text_starts_with(name, "create") ? TOUCH_CREATE : TOUCH_EDIT;
    return !tool->subject;
}

bool copilot_first_touch(struct recorder *recorder, const char *path, enum touch_kind kind)
{
    if (text_is_blank(path))
        return false;
    char *resolved = path_resolve(recorder_session(recorder)->cwd, path);
    char *uid = xformat("%s %s", kind == TOUCH_READ ? "read" : "changed", resolved);
    bool first = recorder_first_sight(recorder, uid);
    free(uid);
    free(resolved);
    return first;
}

static const char *either(const cJSON *arguments, const char *key, const char *other_key)
{
    const char *text = json_text(arguments, key);
    return text ? text : json_text(arguments, other_key);
}

static const char *patch_of(const struct call_start *start)
{
    if (!text_equal(start->name, "apply_patch"))
        return NULL;
    return text_or(either(start->arguments, "", "input"),
                   text_or(json_text(start->arguments, "patch"), start->arguments_text));
}

static void add_checklist_of_markdown(struct buf *out, const char *markdown)
{
    const char *line;
    for (size_t length; text_next_line(&markdown, &line, &length);) {
        const char *box = line + strspn(line, " \t-*+.0123456789");
        if (!text_starts_with(box, "[ ] ") && !text_starts_with(box, "[x] ") && !text_starts_with(box, "[X] "))
            continue;
        buf_join(out, "\n", box[1] == ' ' ? "[ ] " : "[x] ");
        buf_add(out, box + 4, length - (size_t)(box + 4 - line));
    }
}

static void add_paths(struct buf *out, const struct call_start *start)
{
    buf_puts(out, either(start->arguments, "filePath", "path"));
    if (!out->length)
        buf_puts(out, json_text(cJSON_GetArrayItem(json_array(start->arguments, "replacements"), 0), "filePath"));
    diff_add_patched_paths(out, patch_of(start));
}

static void add_subject(struct buf *out, const struct tool *tool, const struct call_start *start)
{
    if (!tool->subject) {
        add_paths(out, start);
        return;
    }
    struct buf scratch = {0};
    const char *subject = tool_subject(tool, start->arguments, &scratch);
    bool is_markdown = tool->kind == CALL_PLAN && !cJSON_IsArray(tool_argument(tool, start->arguments));
    if (is_markdown)
        add_checklist_of_markdown(out, subject);
    else
        buf_puts(out, text_or(subject, either(start->arguments, "query", "prompt")));
    buf_release(&scratch);
}

enum call_kind copilot_add_call_subject(struct buf *out, const char *name, const cJSON *arguments)
{
    const struct tool *tool = tool_named(TOOLS, name);
    add_subject(out, tool, &(struct call_start){.name = name, .arguments = arguments});
    return tool->kind;
}

static void note_edit(struct recorder *recorder, const struct call_start *start, const cJSON *edit)
{
    const char *path = either(edit, "filePath", "path"), *whole = either(edit, "file_text", "content");
    const char *after = text_or(either(edit, "new_str", "newString"), either(edit, "code", "newCode"));
    copilot_first_touch(recorder, path, TOUCH_EDIT);
    if (whole || text_starts_with(start->name, "create"))
        recorder_call_edits(recorder, start->id, path, NULL, whole);
    else
        recorder_call_edits(recorder, start->id, path, text_or(either(edit, "old_str", "oldString"), ""), after);
}

static void note_patch(struct recorder *recorder, const struct call_start *start)
{
    struct patched_file file = {0};
    for (const char *patch = patch_of(start); diff_next_patched_file(&patch, &file);) {
        copilot_first_touch(recorder, buf_text(&file.path), file.kind);
        recorder_call_touches(recorder, start->id, buf_text(&file.path), file.kind, file.diff.data);
    }
    buf_release(&file.path);
    buf_release(&file.diff);
}

static void note_files(struct recorder *recorder, const struct call_start *start)
{
    if (start->kind == CALL_READ) {
        const char *path = either(start->arguments, "filePath", "path");
        copilot_first_touch(recorder, path, TOUCH_READ);
        recorder_call_touches(recorder, start->id, path, TOUCH_READ, NULL);
        return;
    }
    note_patch(recorder, start);
    note_edit(recorder, start, start->arguments);
    const cJSON *edit, *edits = json_array(start->arguments, "replacements");
    cJSON_ArrayForEach (edit, edits)
        note_edit(recorder, start, edit);
}

/* The CLI has the agent keep its plan as a file in the session's own folder. */
static void show_plan_file_as_plan(struct call_start *start, struct buf *subject)
{
    const char *path = json_text(start->arguments, "path");
    if (!text_equal(path_name(path), "plan.md") || !strstr(path, "session-state"))
        return;
    struct buf checklist = {0};
    add_checklist_of_markdown(&checklist, json_text(start->arguments, "file_text"));
    if (checklist.length) {
        start->kind = CALL_PLAN;
        buf_release(subject);
        *subject = checklist;
    }
}

void copilot_start_call(struct recorder *recorder, struct call_start start)
{
    const char *text = start.arguments ? json_text(start.arguments, "") : start.arguments_text;
    cJSON *parsed = text_starts_with(text, "{") ? json_parse(text, NULL) : NULL;
    start.arguments = parsed ? parsed : start.arguments;
    const struct tool *tool = tool_named(TOOLS, start.name);
    bool only_views = tool->kind == CALL_EDIT && json_is(start.arguments, "command", "view");
    start.kind = only_views ? CALL_READ : tool->kind;
    struct buf subject = {0};
    add_subject(&subject, tool, &start);
    show_plan_file_as_plan(&start, &subject);
    start.subject = text_or(subject.data, start.subject);
    recorder_call(recorder, &start);
    if (!tool->subject)
        note_files(recorder, &start);
    buf_release(&subject);
    cJSON_Delete(parsed);
}

int copilot_exit_code(const char *output)
{
    static const struct {
        const char *start, *end;
    } NOTES[] = {{"with exit code ", ">"}, {"Command exited with code ", ""}};
    size_t length = strlen(output = text_or(output, ""));
    const char *tail = output + length - MIN(length, (size_t)EXIT_NOTE_BYTES);
    for (size_t i = 0; i < COUNT_OF(NOTES); i++)
        for (const char *note = tail; (note = strstr(note, NOTES[i].start)); note++) {
            const char *digits = note + strlen(NOTES[i].start);
            const char *rest = text_after(digits + strspn(digits, "-0123456789"), NOTES[i].end);
            if (rest && text_is_blank(rest))
                return message_exit_code(digits);
        }
    return 0;
}
