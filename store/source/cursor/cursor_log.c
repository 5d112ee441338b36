/* Reads a Cursor transcript. It is an export that Cursor writes anew, without ids, results, model or tokens, and so it
 * is small and always read whole. */
#include "store/source/cursor/cursor.h"

#include "store/source/kit/log_copies.h"
#include "store/source/kit/message.h"
#include "store/source/kit/recorder_gaps.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static void read_assistant(struct cursor_log *log, const cJSON *content)
{
    cursor_read_reply(log, cJSON_GetStringValue(content));
    const cJSON *block;
    cJSON_ArrayForEach (block, content) {
        if (json_is(block, "type", "tool_use"))
            cursor_read_call(log, json_text(block, "name"), json_get(block, "input"));
        else if (json_is(block, "type", "thinking"))
            recorder_thought(log->recorder, text_or(json_text(block, "thinking"), json_text(block, "text")));
        else
            cursor_read_reply(log, json_text(block, "text"));
    }
}

static void read_ending(struct cursor_log *log, const cJSON *line)
{
    const char *status = json_text(line, "status");
    const char *error = text_or(json_text(line, "error"), json_text(line, "error.message"));
    if (text_is_one_of(status, NAMES("aborted", "cancelled")))
        recorder_outcome(log->recorder, 0, TURN_ABORTED, NULL);
    else if (error || text_equal(status, "error"))
        recorder_outcome(log->recorder, 0, TURN_FAILED, error);
    else
        recorder_outcome(log->recorder, 0, TURN_DONE, NULL);
}

static void read_line(void *context, const cJSON *line)
{
    struct cursor_log *log = context;
    const char *role = json_text(line, "role"), *type = json_text(line, "type");
    const cJSON *content = json_get(line, "message.content");
    if (text_equal(role, "user"))
        cursor_read_prompt(log, message_text(content, &log->scratch));
    else if (text_equal(role, "assistant"))
        read_assistant(log, content);
    else if (text_is_one_of(type, NAMES("turn_ended", "error")))
        read_ending(log, line);
    else
        reading_unknown_type(log->reading, text_or(role, type));
}

static char *project_of(const char *transcript)
{
    const char *end = strstr(transcript, "/agent-transcripts/");
    char *folder = xstrndup(transcript, end ? (size_t)(end - transcript) : 0), *name = xstrdup(path_name(folder));
    free(folder);
    return name;
}

bool cursor_read(struct reading *reading, struct error *err)
{
    bool is_jsonl = unit_file(reading->unit, CURSOR_TRANSCRIPT) != NULL;
    const char *path = log_fullest_copy(reading->unit, is_jsonl ? CURSOR_TRANSCRIPT : CURSOR_TEXT_TRANSCRIPT, err);
    if (!path)
        return false;
    char *project = project_of(path);
    struct cursor_log log = {.reading = reading, .recorder = reading->recorder, .project = project};
    recorder_take_parent(log.recorder, reading->unit->id);
    cursor_read_metadata(&log);
    bool ok =
        is_jsonl ? reading_file(reading, path, read_line, &log, err) : cursor_read_text_transcript(&log, path, err);
    cursor_look_on_disk(&log);
    /* Nothing in the file says when the last turn ended, but it was written then. */
    struct stat status;
    if (!log.end_ms && stat(path, &status) == 0)
        log.end_ms = file_modified_ms(&status);
    recorder_turn_lasts_until(log.recorder, log.end_ms);
    buf_release(&log.scratch);
    free(project);
    return ok;
}
