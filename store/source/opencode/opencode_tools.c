/* OpenCode's tools: what each call is about, how it ended, and what it did to files. One part holds a call and its
 * result. 2.x renamed some tools and members, and the rows that it copied keep the old names. */
#include "store/source/opencode/opencode.h"

#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/kit/tools.h"
#include "store/util/text.h"

#include <limits.h>
#include <string.h>

#define PATH_KEYS "filePath path"

static const struct tool TOOLS[] = {
    {"bash", CALL_SHELL, "command"},
    {"shell", CALL_SHELL, "command"},
    {"read", CALL_READ, PATH_KEYS},
    {"edit", CALL_EDIT, PATH_KEYS},
    {"multiedit", CALL_EDIT, PATH_KEYS},
    {"write", CALL_EDIT, PATH_KEYS},
    {"apply_patch", CALL_EDIT, "patchText"},
    {"patch", CALL_EDIT, "patchText"},
    {"grep", CALL_SEARCH, "pattern"},
    {"glob", CALL_SEARCH, "pattern"},
    {"list", CALL_SEARCH, "path"},
    {"lsp", CALL_SEARCH, PATH_KEYS},
    {"codebase_search", CALL_SEARCH, "query"},
    {"webfetch", CALL_WEB, "url"},
    {"websearch", CALL_WEB, "query"},
    {"codesearch", CALL_WEB, "query"},
    {"task", CALL_AGENT, "description"},
    {"subagent", CALL_AGENT, "description"},
    {"todowrite", CALL_PLAN, "todos"},
    {"question", CALL_ASK, "questions"},
    {"skill", CALL_SKILL, "name id"},
    {"invalid", CALL_OTHER, "tool"}, /* stands for a call that named no tool, or had bad arguments */
    {NULL, CALL_OTHER, "description query"},
};

/* A tool part, whichever version spelt it. */
struct tool_part {
    const struct tool *tool;
    const char *id, *name;
    const cJSON *state, *input, *metadata;
    const char *output;
    int64_t start_ms, end_ms;
};

static bool contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

static void start_call(struct opencode_walk *walk, const struct tool_part *part, const char *subject)
{
    recorder_call(walk->recorder, &(struct call_start){.id = part->id,
                                                       .name = part->name,
                                                       .kind = part->tool->kind,
                                                       .subject = subject,
                                                       .arguments = part->input,
                                                       .folder = json_text(part->input, "workdir"),
                                                       .by_user = walk->in_user_command,
                                                       .time_ms = part->start_ms});
}

static void start_patch(struct opencode_walk *walk, const struct tool_part *part, const char *patch)
{
    struct patched_file file = {0};
    struct buf paths = {0};
    diff_add_patched_paths(&paths, patch);
    start_call(walk, part, paths.data);
    while (diff_next_patched_file(&patch, &file))
        recorder_call_touches(walk->recorder, part->id, buf_text(&file.path), file.kind, file.diff.data);
    buf_release(&paths);
    buf_release(&file.path);
    buf_release(&file.diff);
}

static void add_replacement(struct buf *diff, const cJSON *edit)
{
    if (diff->length)
        buf_puts(diff, "@@\n");
    diff_of_replacement(diff, json_text(edit, "oldString"),
                        text_or(json_text(edit, "newString"), json_text(edit, "content")));
}

/* The result's diff has whole lines in their context, where the input may have only part of one. */
static void add_diff(struct buf *diff, const struct tool_part *part)
{
    const cJSON *edit, *edits = json_array(part->input, "edits");
    const char *unified = json_text(cJSON_GetArrayItem(json_array(part->metadata, "files"), 0), "patch");
    unified = text_or(json_text(part->metadata, "diff"), unified);
    if (contains(unified, "@@"))
        diff_add_unified(diff, unified);
    else if (!edits)
        add_replacement(diff, part->input);
    else
        cJSON_ArrayForEach (edit, edits)
            add_replacement(diff, edit);
}

static void note_edit(struct opencode_walk *walk, const struct tool_part *part, const char *path)
{
    struct buf diff = {0};
    if (recorder_detail(walk->recorder) >= DETAIL_EDITS)
        add_diff(&diff, part);
    bool created = cJSON_IsFalse(json_get(part->metadata, "exists")) || text_starts_with(part->output, "Created file");
    recorder_call_touches(walk->recorder, part->id, path, created ? TOUCH_CREATE : TOUCH_EDIT, diff.data);
    buf_release(&diff);
}

static bool reads_folder(const struct tool_part *part)
{
    const char *path_end = text_starts_with(part->output, "<path>") ? strchr(part->output, '\n') : NULL;
    return text_starts_with(path_end, "\n<type>directory") || json_is(part->metadata, "display.type", "directory");
}

static void start_tool(struct opencode_walk *walk, const struct tool_part *part)
{
    const char *subject = tool_subject(part->tool, part->input, &walk->scratch);
    if (text_equal(part->tool->subject, "patchText")) {
        start_patch(walk, part, subject);
        return;
    }
    start_call(walk, part, subject);
    if (part->tool->kind == CALL_EDIT)
        note_edit(walk, part, subject);
    else if (part->tool->kind == CALL_READ && !reads_folder(part))
        recorder_call_touches(walk->recorder, part->id, subject, TOUCH_READ, NULL);
}

static enum call_status status_of_error(const struct tool_part *part)
{
    static const char *const REFUSALS[] = {"The user rejected permission", "The user has specified a rule",
                                           "The user dismissed this question"};
    const char *text = text_or(text_after(part->output, "Error: "), part->output);
    for (size_t i = 0; i < COUNT_OF(REFUSALS); i++)
        if (text_starts_with(text, REFUSALS[i]))
            return CALL_DENIED;
    if (json_is(part->state, "error.type", "permission.rejected"))
        return CALL_DENIED;
    bool stopped = json_is(part->state, "error.type", "aborted") || json_true(part->metadata, "interrupted") ||
                   text_starts_with(text, "Tool execution aborted") ||
                   text_starts_with(text, "Tool execution interrupted");
    return stopped ? CALL_INTERRUPTED : CALL_FAILED;
}

static int exit_code_in(const cJSON *object)
{
    int64_t code = json_int(object, "exit", 0);
    return code < INT_MIN || code > INT_MAX ? 1 : (int)code;
}

/* A command is `completed` however it ended. One that was killed has no exit code, and a note after its output. */
static enum call_status status_of_command(const struct tool_part *part)
{
    const cJSON *exit_code = json_get(part->metadata, "exit");
    if (cJSON_IsNumber(exit_code))
        return CALL_OK;
    if (contains(part->output, "_metadata>\nUser aborted the command") || json_is(part->metadata, "status", "killed"))
        return CALL_INTERRUPTED;
    bool timed_out = json_is(part->metadata, "status", "timeout") || json_true(part->metadata, "timeout");
    return timed_out || cJSON_IsNull(exit_code) ? CALL_FAILED : CALL_OK;
}

static void record_answer(struct opencode_walk *walk, const struct tool_part *part, enum call_status status)
{
    static const char FEEDBACK[] = "with the following feedback: ";
    if (status == CALL_DENIED && contains(part->output, FEEDBACK)) {
        recorder_call_answer(walk->recorder, part->id, strstr(part->output, FEEDBACK) + strlen(FEEDBACK));
    } else if (part->tool->kind == CALL_ASK) {
        buf_truncate(&walk->scratch, 0);
        message_add_answers(&walk->scratch, json_get(part->metadata, "answers"));
        recorder_call_answer(walk->recorder, part->id, buf_text(&walk->scratch));
    }
}

static void record_result(struct opencode_walk *walk, const struct tool_part *part)
{
    struct call_result result = {part->id, CALL_OK, 0, part->output, part->end_ms};
    if (json_is(part->state, "status", "error")) {
        result.status = status_of_error(part);
    } else if (!json_is(part->state, "status", "completed")) {
        return;
    } else if (part->tool->kind == CALL_SHELL) {
        result.status = status_of_command(part);
        result.exit_code = exit_code_in(part->metadata);
    } else if (text_equal(part->name, "invalid")) {
        result.status = CALL_FAILED;
    }
    record_answer(walk, part, result.status);
    recorder_result(walk->recorder, &result);
}

static const char *output_of(const cJSON *state, struct buf *scratch)
{
    const char *error = text_or(json_text(state, "error"), json_text(state, "error.message"));
    if (error)
        return error;
    return text_or(json_text(state, "output"), message_text(json_get(state, "content"), scratch));
}

void opencode_take_tool(struct opencode_walk *walk, const cJSON *stored)
{
    struct buf output = {0};
    const cJSON *state = json_object(stored, "state");
    struct tool_part part = {
        .id = text_or(json_text(stored, "callID"), json_text(stored, "id")),
        .name = text_or(json_text(stored, "tool"), json_text(stored, "name")),
        .state = state,
        .input = json_object(state, "input"),
        .metadata = json_object(state, "metadata"),
        .output = output_of(state, &output),
        .start_ms = MAX(json_time(state, "time.start"), json_time(stored, "time.created")),
        .end_ms = MAX(json_time(state, "time.end"), json_time(stored, "time.completed")),
    };
    part.tool = tool_named(TOOLS, part.name);
    part.start_ms = MAX(part.start_ms, walk->time_ms);
    start_tool(walk, &part);
    record_result(walk, &part);
    buf_release(&output);
}

void opencode_take_user_command(struct opencode_walk *walk, const char *id, const cJSON *message)
{
    recorder_call(walk->recorder, &(struct call_start){id, "shell", CALL_SHELL, json_text(message, "command"),
                                                       .by_user = true, .time_ms = walk->time_ms});
    if (json_is(message, "status", "running"))
        return;
    struct call_result result = {.id = id,
                                 .status = CALL_OK,
                                 .exit_code = exit_code_in(message),
                                 .output = text_or(json_text(message, "output.output"), json_text(message, "output")),
                                 .time_ms = json_time(message, "time.completed")};
    if (json_is(message, "status", "killed"))
        result.status = CALL_INTERRUPTED;
    else if (json_is(message, "status", "timeout"))
        result.status = CALL_FAILED;
    recorder_result(walk->recorder, &result);
}
