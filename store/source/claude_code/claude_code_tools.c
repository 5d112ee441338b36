/* Claude Code's tools: what each call is about, how it ended, and what it did to files. */
#include "store/source/claude_code/claude_code.h"

#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/kit/tools.h"
#include "store/util/text.h"

#include <string.h>

static const struct tool TOOLS[] = {
    {"Bash", CALL_SHELL, "command"},
    {"Read", CALL_READ, "file_path"},
    {"Edit", CALL_EDIT, "file_path"},
    {"Write", CALL_EDIT, "file_path"},
    {"Grep", CALL_SEARCH, "pattern"},
    {"Glob", CALL_SEARCH, "pattern"},
    {"TodoWrite", CALL_PLAN, "todos"},
    {"Agent", CALL_AGENT, "description"},
    {"Task", CALL_AGENT, "description"},
    {"WebFetch", CALL_WEB, "url"},
    {"WebSearch", CALL_WEB, "query"},
    {"AskUserQuestion", CALL_ASK, "questions"},
    {"ExitPlanMode", CALL_ASK, "plan"},
    {"Skill", CALL_SKILL, "skill"},
    {"SlashCommand", CALL_SKILL, "command"},
    {"MultiEdit", CALL_EDIT, "file_path"},
    {"NotebookEdit", CALL_EDIT, "notebook_path"},
    {"NotebookRead", CALL_READ, "notebook_path"},
    {"PowerShell", CALL_SHELL, "command"},
    {"LS", CALL_SEARCH, "path"},
    {"ToolSearch", CALL_OTHER, "query"},
    {"TaskCreate", CALL_OTHER, "subject"},
    {NULL, CALL_OTHER, "description"},
};

const char *claude_tool_subject(const cJSON *block, struct buf *scratch)
{
    return tool_subject(tool_named(TOOLS, json_text(block, "name")), json_get(block, "input"), scratch);
}

static void add_replacement(struct buf *diff, const cJSON *edit)
{
    const char *whole = text_or(json_text(edit, "content"), json_text(edit, "new_source"));
    diff_of_replacement(diff, json_text(edit, "old_string"), text_or(json_text(edit, "new_string"), whole));
}

static void keep_intended_diff(struct claude_log *log, const char *id, const cJSON *input)
{
    struct buf diff = {0};
    add_replacement(&diff, input);
    const cJSON *edit, *edits = json_array(input, "edits");
    cJSON_ArrayForEach (edit, edits) {
        buf_puts(&diff, diff.length ? "@@\n" : "");
        add_replacement(&diff, edit);
    }
    if (!log->intended_diffs)
        log->intended_diffs = cJSON_CreateObject();
    cJSON_AddStringToObject(log->intended_diffs, id, buf_text(&diff));
    buf_release(&diff);
}

void claude_read_tool_use(struct claude_log *log, const cJSON *block)
{
    const char *id = json_text(block, "id"), *name = json_text(block, "name");
    const cJSON *input = json_get(block, "input");
    const struct tool *tool = tool_named(TOOLS, name);
    recorder_call(log->recorder, &(struct call_start){.id = id,
                                                      .name = name,
                                                      .kind = tool->kind,
                                                      .subject = tool_subject(tool, input, &log->text),
                                                      .arguments = input,
                                                      .agent = log->on_sidechain ? "Task" : NULL,
                                                      .time_ms = log->time_ms,
                                                      .folder = json_text(log->line, "cwd")});
    if (id && tool->kind == CALL_EDIT && recorder_detail(log->recorder) >= DETAIL_EDITS)
        keep_intended_diff(log, id, input);
}

static void add_hunks(struct buf *diff, const cJSON *hunks)
{
    const cJSON *hunk, *line;
    cJSON_ArrayForEach (hunk, hunks) {
        buf_printf(diff, "@@ -%.0f,%.0f +%.0f,%.0f @@\n", json_number(hunk, "oldStart", 0),
                   json_number(hunk, "oldLines", 0), json_number(hunk, "newStart", 0),
                   json_number(hunk, "newLines", 0));
        const cJSON *lines = json_array(hunk, "lines");
        cJSON_ArrayForEach (line, lines)
            diff_add_unified(diff, cJSON_GetStringValue(line));
    }
}

/* The result has whole lines in their context, where the input may have only part of one. */
static void record_edit(struct claude_log *log, const struct call *call, const cJSON *details, const char *output)
{
    struct buf diff = {0};
    cJSON *intended = cJSON_DetachItemFromObjectCaseSensitive(log->intended_diffs, call->id);
    if (intended)
        add_hunks(&diff, json_array(details, "structuredPatch"));
    bool created = json_is(details, "type", "create") || text_starts_with(output, "File created");
    recorder_call_touches(log->recorder, call->id, call->subject, created ? TOUCH_CREATE : TOUCH_EDIT,
                          text_or(diff.data, cJSON_GetStringValue(intended)));
    cJSON_Delete(intended);
    buf_release(&diff);
}

static void record_git_operation(struct claude_log *log, const struct call *call, const cJSON *operation)
{
    static const char *const MAKING[] = {"created", "merged", "ready", NULL};
    recorder_ref(log->recorder, &(struct ref){REF_COMMIT, json_text(operation, "commit.sha"), NULL, call->turn,
                                              call->time_ms, .made = true});
    int64_t number = json_int(operation, "pr.number", 0);
    if (number <= 0)
        return;
    char *value = xformat("%lld", (long long)number);
    recorder_ref(log->recorder, &(struct ref){REF_PR, value, json_text(operation, "pr.url"), call->turn, call->time_ms,
                                              .made = text_is_one_of(json_text(operation, "pr.action"), MAKING)});
    free(value);
}

static bool starts_with_any(const char *text, const char *const openings[])
{
    while (*openings && !text_starts_with(text, *openings))
        openings++;
    return *openings;
}

/* Esc during a call is written as a refusal too. Only newer versions add that the call was running. */
static enum call_status status_of(const cJSON *line, const cJSON *block, const char *output)
{
    if (json_true(line, "toolUseResult.interrupted") || json_is(line, "toolCallEnded", "stopped_during_run"))
        return CALL_INTERRUPTED;
    if (!json_true(block, "is_error"))
        return CALL_OK;
    const char *denial = json_text(line, "toolDenialKind");
    if (text_is_one_of(denial, NAMES("interrupted", "cancelled")) ||
        starts_with_any(output, NAMES("[Request interrupted by user", "[Tool call ", "Interrupted by user")) ||
        (text_starts_with(output, "Exit code ") && strstr(output, "\n[Request interrupted by user")))
        return CALL_INTERRUPTED;
    if (denial ||
        starts_with_any(output, NAMES("The user doesn't want to", "Permission to use ",
                                      "Permission for this tool use was denied", "Claude requested permissions to ")))
        return CALL_DENIED;
    return CALL_FAILED;
}

void claude_read_tool_result(struct claude_log *log, const cJSON *block)
{
    const char *id = json_text(block, "tool_use_id");
    const struct call *call = recorder_open_call(log->recorder, id);
    if (!call)
        return;
    const cJSON *details = json_object(log->line, "toolUseResult");
    const char *output = message_text(json_get(block, "content"), &log->scratch);
    struct call_result result = {id, status_of(log->line, block, output), 0, output, log->time_ms};
    if (result.status == CALL_FAILED)
        result.exit_code = message_exit_code(text_after(output, "Exit code "));
    if (call->kind == CALL_READ)
        recorder_call_touches(log->recorder, id, call->subject, TOUCH_READ, NULL);
    else if (call->kind == CALL_EDIT)
        record_edit(log, call, details, output);
    else if (call->kind == CALL_SHELL)
        record_git_operation(log, call, json_get(details, "gitOperation"));
    else if (result.status == CALL_OK)
        claude_read_task_result(log, call, output);
    claude_read_answer(log, call, block, &result);
    bool searched = result.status == CALL_OK && text_equal(call->name, "WebSearch");
    recorder_result(log->recorder, &result);
    if (searched)
        claude_count_web_searches(log, details);
}
