/* The start of a Codex tool call: what it is about, and which files its patch names. */
#include "store/source/codex/codex.h"

#include "store/record/shell.h"
#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/kit/tools.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define PATCH_OPENING "*** Begin Patch"

static const struct tool TOOLS[] = {
    {"exec_command", CALL_SHELL, "cmd"},
    {"shell", CALL_SHELL, "command"},
    {"shell_command", CALL_SHELL, "command"},
    {"apply_patch", CALL_EDIT, "input"},
    {"update_plan", CALL_PLAN, "plan"},
    {"write_stdin", CALL_OTHER, "chars"},
    {"view_image", CALL_READ, "path"},
    {"read_file", CALL_READ, "file_path"},
    {"grep_files", CALL_SEARCH, "pattern"},
    {"list_dir", CALL_SEARCH, "dir_path"},
    {"spawn_agent", CALL_AGENT, "task_name message"},
    {"request_user_input", CALL_ASK, "questions"},
    {"container.exec", CALL_SHELL, "command"},
    {"local_shell", CALL_SHELL, "command"},
    {NULL, CALL_OTHER, "query"},
};

const char *codex_unless_sealed(const char *text)
{
    return text_starts_with(text, "gAAAAA") ? NULL : text;
}

void codex_add_command(struct buf *out, const cJSON *command)
{
    static const char *const SCRIPT_OPTIONS[] = {"-lc", "-c", "-Command", "/c", NULL};
    if (!cJSON_IsArray(command)) {
        buf_puts(out, cJSON_GetStringValue(command));
        return;
    }
    int count = cJSON_GetArraySize(command);
    if (count >= 3 && text_is_one_of(cJSON_GetStringValue(cJSON_GetArrayItem(command, count - 2)), SCRIPT_OPTIONS) &&
        strstr(path_name(text_or(cJSON_GetStringValue(command->child), "")), "sh")) {
        buf_puts(out, cJSON_GetStringValue(cJSON_GetArrayItem(command, count - 1)));
        return;
    }
    const cJSON *word;
    cJSON_ArrayForEach (word, command) {
        const char *text = text_or(cJSON_GetStringValue(word), "");
        const char *quote = !strpbrk(text, " \t\n") ? "" : strchr(text, '\'') ? "\"" : "'";
        buf_printf(out, "%s%s%s%s", word == command->child ? "" : " ", quote, text, quote);
    }
}

char *codex_resolve(const struct codex_log *log, const char *folder, const char *path)
{
    const char *turn_folder = text_or(json_text(log->reading->state, "cwd"), recorder_session(log->recorder)->cwd);
    char *base = text_or(folder, NULL) ? path_resolve(turn_folder, folder) : xstrdup(turn_folder);
    char *resolved = path_resolve(base, path);
    free(base);
    return resolved;
}

static void start_patch(struct codex_log *log, struct call_start start, const char *patch, const char *folder)
{
    struct patched_file file = {0};
    struct buf paths = {0};
    diff_add_patched_paths(&paths, patch);
    start.kind = CALL_EDIT;
    start.subject = paths.data;
    start.folder = folder;
    recorder_call(log->recorder, &start);
    while (diff_next_patched_file(&patch, &file)) {
        char *path = codex_resolve(log, folder, buf_text(&file.path));
        recorder_call_touches(log->recorder, start.id, path, file.kind, buf_text(&file.diff));
        free(path);
    }
    buf_release(&paths);
    buf_release(&file.path);
    buf_release(&file.diff);
}

/* Models also patch through the shell: `apply_patch <<'EOF'`, perhaps after a `cd`. */
static void start_command(struct codex_log *log, struct call_start start, const char *command, const char *folder)
{
    const char *patch = strstr(command, PATCH_OPENING), *program = patch ? strstr(command, "apply_patch") : NULL;
    bool changes_folder = text_starts_with(command, "cd ");
    if (!program || program > patch || (program != text_skip_space(command) && !changes_folder)) {
        start.kind = CALL_SHELL;
        start.subject = command;
        char *whole_folder = codex_resolve(log, folder, ".");
        start.folder = path_is_absolute(whole_folder) ? whole_folder : NULL;
        recorder_call(log->recorder, &start);
        free(whole_folder);
        return;
    }
    struct shell_line line = shell_split(changes_folder ? command : NULL);
    const char *target = line.commands.count ? *LIST_LAST(line.commands.items->words) : ".";
    char *resolved = codex_resolve(log, folder, target);
    start_patch(log, start, patch, resolved);
    free(resolved);
    shell_line_release(&line);
}

/* The string in double quotes that follows, as JSON. */
static cJSON *literal_at(const char *script)
{
    const char *start = script + strspn(script, " \t\r\n"), *end = start + 1;
    if (*start != '"')
        return NULL;
    for (; *end && *end != '"'; end++)
        end += *end == '\\' && end[1];
    char *copy = xstrndup(start, (size_t)(end - start) + (*end == '"'));
    cJSON *value = json_parse(copy, NULL);
    free(copy);
    return value;
}

/* Newer models call tools from JavaScript. A script that makes one plain call is that call; the commands and patches of
 * any other are logged by themselves when they end. */
struct scripted_call {
    cJSON *argument, *folder; /* the first is NULL for any other script */
    bool is_patch;
};

static struct scripted_call read_script(const char *script)
{
    const char *tool = strstr(script, "tools.");
    tool = tool && !strstr(tool + 1, "await tools.") ? tool + strlen("tools.") : NULL;
    const char *patch = text_after(tool, "apply_patch("), *command = text_after(tool, "exec_command(");
    command = command ? strstr(command, "cmd") : NULL;
    command = command ? command + strlen("cmd") + (command[strlen("cmd")] == '"') : NULL;
    command = text_after(command, ":");
    const char *workdir = tool && command ? strstr(tool, "workdir") : NULL, *literal = patch ? patch : command;
    return (struct scripted_call){.argument = literal ? literal_at(literal) : NULL,
                                  .folder =
                                      workdir && strchr(workdir, ':') ? literal_at(strchr(workdir, ':') + 1) : NULL,
                                  .is_patch = patch != NULL};
}

static void start_script(struct codex_log *log, const struct call_start *start, const char *script)
{
    struct scripted_call call = read_script(script);
    const char *argument = cJSON_GetStringValue(call.argument);
    if (!argument)
        recorder_call(log->recorder, start);
    else if (call.is_patch)
        start_patch(log, *start, argument, NULL);
    else
        start_command(log, *start, argument, cJSON_GetStringValue(call.folder));
    reading_keep_text(log->reading, "script", start->id);
    cJSON_Delete(call.argument);
    cJSON_Delete(call.folder);
}

enum call_kind codex_add_call_subject(struct buf *out, const cJSON *item)
{
    const struct tool *tool = tool_named(TOOLS, json_text(item, "name"));
    const char *input = json_text(item, "input"), *encoded = json_text(item, "arguments");
    cJSON *arguments = encoded ? json_parse(encoded, NULL) : NULL;
    struct scripted_call call = read_script(input && json_is(item, "name", "exec") ? input : "");
    enum call_kind kind = tool->kind;
    const cJSON *subject = tool_argument(tool, arguments);
    if (call.argument) {
        kind = call.is_patch ? CALL_EDIT : CALL_SHELL;
        subject = call.argument;
    }
    struct buf scratch = {0};
    if (kind == CALL_EDIT)
        diff_add_patched_paths(out, text_or(cJSON_GetStringValue(subject), input));
    else if (kind == CALL_SHELL)
        codex_add_command(out, subject);
    else
        buf_puts(out, codex_unless_sealed(tool_subject(tool, arguments, &scratch)));
    buf_release(&scratch);
    cJSON_Delete(arguments);
    cJSON_Delete(call.argument);
    cJSON_Delete(call.folder);
    return kind;
}

static void start_tool(struct codex_log *log, struct call_start start, const struct tool *tool)
{
    const cJSON *subject = tool_argument(tool, start.arguments);
    const char *folder = json_text(start.arguments, "workdir");
    buf_truncate(&log->text, 0);
    if (tool->kind == CALL_EDIT) {
        start_patch(log, start, text_or(cJSON_GetStringValue(subject), start.arguments_text), folder);
        return;
    }
    if (tool->kind == CALL_SHELL) {
        codex_add_command(&log->text, subject);
        start_command(log, start, buf_text(&log->text), folder);
        return;
    }
    start.kind = tool->kind;
    start.subject = codex_unless_sealed(tool_subject(tool, start.arguments, &log->text));
    recorder_call(log->recorder, &start);
    if (tool->kind == CALL_READ)
        recorder_call_touches(log->recorder, start.id, start.subject, TOUCH_READ, NULL);
}

void codex_start_call(struct codex_log *log, const cJSON *item)
{
    const char *name = json_text(item, "name"), *space = json_text(item, "namespace"),
               *input = json_text(item, "input");
    name = name ? name : json_is(item, "type", "local_shell_call") ? "local_shell" : "tool_search";
    char *full_name =
        text_or(space, NULL) ? xformat("%s%s%s", space, text_ends_with(space, "__") ? "" : ".", name) : NULL;
    const char *encoded = json_text(item, "arguments");
    cJSON *decoded = encoded ? json_parse(encoded, NULL) : NULL;
    const cJSON *arguments = decoded ? decoded : json_object(item, json_get(item, "action") ? "action" : "arguments");
    struct call_start start = {.id = text_or(json_text(item, "call_id"), json_text(item, "id")),
                               .name = full_name ? full_name : name,
                               .arguments = arguments,
                               .arguments_text = input ? input : encoded,
                               .time_ms = log->time_ms};
    recorder_first_sight(log->recorder, start.id); /* so that an end that comes late starts no second call */
    codex_note_answer(log);
    log->facts[FACT_MAKING_GOAL] |= text_equal(name, "create_goal") || strstr(text_or(input, ""), "tools.create_goal(");
    if (input && text_equal(name, "exec"))
        start_script(log, &start, input);
    else
        start_tool(log, start, tool_named(TOOLS, name));
    cJSON_Delete(decoded);
    free(full_name);
}

/* The provider runs it, and its results are not logged. */
void codex_read_web_search(struct codex_log *log, const cJSON *item)
{
    const cJSON *action = json_object(item, "action");
    const char *id = json_text(item, "id"), *subject = text_or(json_text(action, "query"), json_text(action, "url"));
    recorder_call(log->recorder,
                  &(struct call_start){id, "web_search", CALL_WEB, subject, action, .time_ms = log->time_ms});
    recorder_result(log->recorder, &(struct call_result){id, json_is(item, "status", "failed") ? CALL_FAILED : CALL_OK,
                                                         .time_ms = log->time_ms});
}
