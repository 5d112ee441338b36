/* Cursor's prompts, replies and calls, for both forms of its transcripts. */
#include "store/source/cursor/cursor.h"

#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/kit/recorder_gaps.h"
#include "store/source/kit/tools.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static const struct tool TOOLS[] = {
    {"Shell", CALL_SHELL, "command"},
    {"Read", CALL_READ, "path"},
    {"ReadFile", CALL_READ, "path"},
    {"Write", CALL_EDIT, "path"},
    {"StrReplace", CALL_EDIT, "path"},
    {"Delete", CALL_EDIT, "path"},
    {"EditNotebook", CALL_EDIT, "target_notebook"},
    {"ApplyPatch", CALL_EDIT, "path"},
    {"Grep", CALL_SEARCH, "pattern"},
    {"rg", CALL_SEARCH, "pattern"},
    {"Glob", CALL_SEARCH, "glob_pattern pattern"},
    {"LS", CALL_SEARCH, "target_directory path"},
    {"SemanticSearch", CALL_SEARCH, "query"},
    {"WebSearch", CALL_WEB, "search_term"},
    {"WebFetch", CALL_WEB, "url"},
    {"TodoWrite", CALL_PLAN, "todos"},
    {"Task", CALL_AGENT, "description"},
    {"Subagent", CALL_AGENT, "description"},
    {"AskQuestion", CALL_ASK, "title"},
    {NULL, CALL_OTHER, "description name toolName query"},
};

/* Such as "Thursday, Jul 2, 2026, 11:11 AM (UTC-4)", or "(UTC+5:30)". 0 for anything else. */
static int64_t time_in_english(const char *text)
{
    struct tm local = {0};
    const char *zone = strptime(text, "%A, %b %d, %Y, %I:%M %p (UTC", &local);
    if (!zone)
        return 0;
    char iso[32], *end;
    strftime(iso, sizeof iso, "%Y-%m-%dT%H:%M:00Z", &local);
    long hours = labs(strtol(zone, &end, 10) % 24), minutes = *end == ':' ? strtol(end + 1, NULL, 10) % 60 : 0;
    int64_t as_utc = time_parse(iso), offset_ms = hours * HOUR_MS + minutes * MINUTE_MS;
    if (!as_utc)
        return 0;
    return *zone == '-' ? as_utc + offset_ms : as_utc - offset_ms;
}

void cursor_read_prompt(struct cursor_log *log, const char *text)
{
    struct buf query = {0}, stamp = {0};
    /* Without a query, an element is something that the client attached. */
    if (!message_add_element(&query, text, "user_query") && text && *text_skip_space(text) != '<')
        message_add_trimmed(&query, text, strlen(text));
    if (query.length) {
        log->time_ms = message_add_element(&stamp, text, "timestamp") ? time_in_english(buf_text(&stamp)) : 0;
        if (!log->time_ms && !recorder_turn_count(log->recorder))
            log->time_ms = recorder_session(log->recorder)->created_ms;
        recorder_prompt(log->recorder, log->time_ms, query.data, NULL);
    }
    buf_release(&query);
    buf_release(&stamp);
}

/* The mark stands on a line of its own, where the model's reasoning was taken out. */
void cursor_read_reply(struct cursor_log *log, const char *text)
{
    static const char MARK[] = "[REDACTED]";
    struct buf kept = {0}, reply = {0};
    const char *line;
    for (size_t length; text_next_line(&text, &line, &length);) {
        if (length == strlen(MARK) && text_starts_with(line, MARK))
            continue;
        buf_add(&kept, line, length);
        buf_putc(&kept, '\n');
    }
    message_add_trimmed(&reply, buf_text(&kept), kept.length);
    recorder_reply(log->recorder, 0, reply.data);
    buf_release(&kept);
    buf_release(&reply);
}

static const char *patch_of(const cJSON *input)
{
    return text_or(cJSON_GetStringValue(input), json_text(input, "patch"));
}

static const char *subject_of(struct cursor_log *log, const struct tool *tool, const cJSON *input)
{
    const char *subject = tool_subject(tool, input, &log->scratch);
    if (subject || !text_equal(tool->name, "ApplyPatch") || !patch_of(input))
        return subject;
    buf_truncate(&log->scratch, 0);
    diff_add_patched_paths(&log->scratch, patch_of(input));
    return log->scratch.data;
}

static void note_patch(struct cursor_log *log, const char *id, const char *patch)
{
    struct patched_file file = {0};
    while (patch && diff_next_patched_file(&patch, &file)) {
        cursor_look_above(log, file.path.data);
        recorder_call_touches(log->recorder, id, file.path.data, file.kind, file.diff.data);
    }
    buf_release(&file.path);
    buf_release(&file.diff);
}

static void note_edit(struct cursor_log *log, const struct call_start *call)
{
    const cJSON *input = call->arguments;
    if (text_equal(call->name, "Write"))
        recorder_call_writes(log->recorder, call->id, call->subject, json_text(input, "contents"));
    else if (text_equal(call->name, "Delete"))
        recorder_call_touches(log->recorder, call->id, call->subject, TOUCH_DELETE, NULL);
    else if (text_equal(call->name, "ApplyPatch"))
        note_patch(log, call->id, patch_of(input));
    else
        recorder_call_edits(log->recorder, call->id, call->subject, text_or(json_text(input, "old_string"), ""),
                            json_text(input, "new_string"));
}

void cursor_read_call(struct cursor_log *log, const char *name, const cJSON *input)
{
    struct short_text id;
    snprintf(id.text, sizeof id.text, "%d", log->calls++);
    const struct tool *tool = tool_named(TOOLS, name);
    cursor_look_above(log, text_or(json_text(input, "working_directory"), json_text(input, "path")));
    struct call_start call = {.id = id.text,
                              .name = name,
                              .kind = tool->kind,
                              .subject = subject_of(log, tool, input),
                              .arguments = input,
                              .folder = json_text(input, "working_directory"),
                              .time_ms = log->time_ms};
    recorder_call(log->recorder, &call);
    if (tool->kind == CALL_READ)
        recorder_call_touches(log->recorder, call.id, call.subject, TOUCH_READ, NULL);
    else if (tool->kind == CALL_EDIT)
        note_edit(log, &call);
    if (tool->kind == CALL_READ || tool->kind == CALL_EDIT)
        recorder_file_exists(log->recorder, call.subject);
    recorder_result_is_unlogged(log->recorder, call.id);
}
