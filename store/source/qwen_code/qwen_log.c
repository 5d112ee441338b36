/* Reads a Qwen Code log line by line. */
#include "store/source/qwen_code/qwen_code.h"

#include "store/source/kit/log_copies.h"
#include "store/source/kit/message.h"
#include "store/source/kit/parts.h"
#include "store/source/kit/recorder_gaps.h"
#include "store/source/kit/side_file.h"
#include "store/util/text.h"

#include <string.h>

/* A line with another subtype, or with another provenance, is the client's own: a notification, a timer, a goal's next
 * round. */
static bool is_from_person(const cJSON *line)
{
    const char *subtype = json_text(line, "subtype"), *provenance = json_text(line, "provenance");
    if (subtype)
        return text_equal(subtype, "mid_turn_user_message");
    return !provenance || text_equal(provenance, "real_user");
}

static void read_user(struct qwen_log *log, const cJSON *line)
{
    const cJSON *parts = json_get(line, "message.parts");
    if (parts_response(parts) || !(is_from_person(line) || (log->is_subagent && !json_get(line, "subtype"))))
        return;
    buf_truncate(&log->scratch, 0);
    parts_add_typed_text(&log->scratch, parts);
    const char *typed = text_or(json_text(line, "systemPayload.displayText"), log->scratch.data);
    recorder_prompt(log->recorder, log->time_ms, typed, json_text(line, "parentUuid"));
}

static void read_assistant(struct qwen_log *log, const cJSON *line)
{
    const cJSON *parts = json_get(line, "message.parts");
    parts_record_reply(log->recorder, parts, log->time_ms);
    qwen_read_calls(log, parts);
    qwen_count_reply(log, line);
}

static void read_title(struct qwen_log *log, const cJSON *payload)
{
    struct session *session = recorder_session(log->recorder);
    bool generated = json_is(payload, "titleSource", "auto");
    recorder_set(log->recorder, generated ? &session->generated_title : &session->name,
                 json_text(payload, "customTitle"));
}

static void read_compaction(struct qwen_log *log, const cJSON *payload)
{
    const cJSON *first = cJSON_GetArrayItem(json_array(payload, "compressedHistory"), 0);
    const char *summary = message_text(json_get(first, "parts"), &log->scratch);
    if (!parts_record_snapshot(log->recorder, summary, log->time_ms))
        recorder_checkpoint(log->recorder, &(struct checkpoint){.time_ms = log->time_ms});
}

/* Its parent is the line that the first undone prompt followed, and none if that was the very first. A fork's own
 * turns all come after the lines that it copied, which are the only ones that it never saw. */
static void read_rewind(struct qwen_log *log, const cJSON *line)
{
    const char *parent = json_text(line, "parentUuid");
    bool into_copies =
        parent && recorder_session(log->recorder)->forked_from && recorder_first_sight(log->recorder, parent);
    if (into_copies || cJSON_IsNull(json_get(line, "parentUuid")))
        recorder_rewind(log->recorder, 0);
    else
        recorder_rewind_to(log->recorder, parent);
}

/* Some twenty other subtypes are bookkeeping. */
static void read_system(struct qwen_log *log, const cJSON *line)
{
    const char *subtype = json_text(line, "subtype");
    const cJSON *payload = json_object(line, "systemPayload");
    if (text_equal(subtype, "ui_telemetry"))
        qwen_read_telemetry(log, json_object(payload, "uiEvent"));
    else if (text_equal(subtype, "custom_title"))
        read_title(log, payload);
    else if (text_equal(subtype, "chat_compression"))
        read_compaction(log, payload);
    else if (text_equal(subtype, "rewind"))
        read_rewind(log, line);
    else if (text_equal(subtype, "parent_session"))
        recorder_set(log->recorder, &recorder_session(log->recorder)->parent_id, json_text(payload, "parentSessionId"));
}

static void read_line(void *context, const cJSON *line)
{
    struct qwen_log *log = context;
    struct session *session = recorder_session(log->recorder);
    if (json_object(line, "forkedFrom")) { /* a copy of the parent's line */
        recorder_set(log->recorder, &session->forked_from, json_text(line, "forkedFrom.sessionId"));
        return;
    }
    if (!recorder_first_sight(log->recorder, json_text(line, "uuid")))
        return;
    log->time_ms = json_time(line, "timestamp");
    recorder_move(log->recorder, json_text(line, "cwd"));
    if (!json_is(line, "gitBranch", "HEAD"))
        recorder_set(log->recorder, &session->branch, json_text(line, "gitBranch"));
    const char *type = json_text(line, "type");
    if (text_equal(type, "system"))
        read_system(log, line);
    else if (text_equal(type, "assistant"))
        read_assistant(log, line);
    else if (text_equal(type, "tool_result"))
        qwen_read_results(log, line);
    else if (text_equal(type, "user"))
        read_user(log, line);
    else
        reading_unknown_type(log->reading, type);
}

static void describe_subagent(struct qwen_log *log)
{
    struct session *session = recorder_session(log->recorder);
    recorder_take_parent(log->recorder, log->reading->unit->id);
    cJSON *meta = side_file_json(log->reading, QWEN_AGENT_META);
    recorder_set(log->recorder, &session->agent_name, json_text(meta, "agentType"));
    recorder_set(log->recorder, &session->agent_description, json_text(meta, "description"));
    recorder_set(log->recorder, &session->generated_title, json_text(meta, "description"));
    cJSON_Delete(meta);
}

bool qwen_read(struct reading *reading, struct error *err)
{
    const char *path = log_fullest_copy(reading->unit, QWEN_LOG, err);
    if (!path)
        return false;
    struct qwen_log log = {
        .reading = reading, .recorder = reading->recorder, .is_subagent = strchr(reading->unit->id, ':') != NULL};
    bool ok = reading_log(reading, path, read_line, &log, err);
    if (ok && log.is_subagent)
        describe_subagent(&log);
    buf_release(&log.scratch);
    return ok;
}
