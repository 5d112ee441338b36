/* Reads a Claude Code log line by line: which lines count, whose they are, and what they say of the session. */
#include "store/source/claude_code/claude_code.h"

#include "store/source/kit/log_copies.h"
#include "store/source/kit/message.h"
#include "store/source/kit/side_file.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_WAITING_TITLES = 64,
    SHORTEST_UNIQUE_ID = 20
};

static const char *const IGNORED_TYPES[] = {"api-request",
                                            "api-request-blob",
                                            "api-request-route",
                                            "api-request-shape",
                                            "progress",
                                            "system",
                                            "file-history-snapshot",
                                            "file-history-delta",
                                            "queue-operation",
                                            "last-prompt",
                                            "call-started",
                                            "tools-used",
                                            "mode",
                                            "permission-mode",
                                            "agent-name",
                                            "agent-color",
                                            "agent-setting",
                                            "atis-latch",
                                            "attribution-snapshot",
                                            "content-replacement",
                                            "worktree-state",
                                            "tag",
                                            NULL};

/* The commonest come first. */
static const char *const KNOWN_FIELDS[] = {"parentUuid",
                                           "isSidechain",
                                           "message",
                                           "type",
                                           "uuid",
                                           "timestamp",
                                           "userType",
                                           "cwd",
                                           "sessionId",
                                           "version",
                                           "gitBranch",
                                           "requestId",
                                           "entrypoint",
                                           "toolUseResult",
                                           "slug",
                                           "promptId",
                                           "sourceToolAssistantUUID",
                                           "agentId",
                                           "effort",
                                           "apiBlockIndex",
                                           "requestRef",
                                           "requestedModel",
                                           "promptCacheRequested",
                                           "perTurnEffort",
                                           "madeBy",
                                           "toolInputStreamMs",
                                           "toolResultScreened",
                                           "permissionDecision",
                                           "session_id",
                                           "sandboxed",
                                           "permissionMode",
                                           "isMeta",
                                           "origin",
                                           "promptSource",
                                           "rowSource",
                                           "sentAtMs",
                                           "turnOrigin",
                                           "turnPromptId",
                                           "turnPosition",
                                           "thinkingDurationMs",
                                           "thinkingDisplay",
                                           "thinkingMetadata",
                                           "toolLimits",
                                           "attributionAgent",
                                           "requestSessionId",
                                           "forkedFrom",
                                           "isCompactSummary",
                                           "isVisibleInTranscriptOnly",
                                           "isApiErrorMessage",
                                           "error",
                                           "apiErrorStatus",
                                           "apiErrorType",
                                           "apiErrorParams",
                                           "failedResponseHadNoToolCall",
                                           "toolResultParts",
                                           "toolResultWriteKind",
                                           "toolResultFileRefusal",
                                           "toolDenialKind",
                                           "toolCallEnded",
                                           "interruptedMessageId",
                                           "turnCompanion",
                                           "queueSkipAttachments",
                                           "brief",
                                           "todos",
                                           "sourceToolUseID",
                                           "imagePasteIds",
                                           "advisorModel",
                                           "userFeedback",
                                           "teamName",
                                           "agentName",
                                           "costUSD",
                                           "durationMs",
                                           NULL};

static void note_own_line(struct claude_log *log)
{
    struct session *session = recorder_session(log->recorder);
    const char *branch = json_text(log->line, "gitBranch");
    if (!text_equal(branch, "HEAD"))
        recorder_set(log->recorder, &session->branch, branch);
    recorder_time(log->recorder, log->time_ms);
    claude_count_side_requests(log);
}

bool claude_owns(struct claude_log *log, const char *uid)
{
    bool owns = recorder_claim(log->recorder, uid, log->time_ms);
    if (owns)
        note_own_line(log);
    else
        reading_keep_number(log->reading, "has_copies", 1);
    if (owns != json_int(log->reading->state, "past_copies", 0))
        reading_keep_number(log->reading, "past_copies", owns);
    return owns;
}

/* A gateway may give every response one id. A fork or subagent then finds that id with its parent, and yet the
 * responses to its own prompts are its own. */
static bool owns_response(struct claude_log *log, const cJSON *message)
{
    const char *id = text_or(json_text(message, "id"), json_text(log->line, "uuid"));
    bool is_unique =
        text_starts_with(id, "msg_") && strlen(id) >= SHORTEST_UNIQUE_ID && json_get(log->line, "requestId");
    if (is_unique || !json_int(log->reading->state, "past_copies", 0) || json_get(log->line, "forkedFrom"))
        return claude_owns(log, id);
    recorder_claim(log->recorder, id, log->time_ms);
    note_own_line(log);
    return true;
}

static void read_assistant(struct claude_log *log, const cJSON *message)
{
    if (!owns_response(log, message))
        return;
    const cJSON *block, *content = json_get(message, "content");
    if (json_is(message, "model", "<synthetic>")) {
        if (json_true(log->line, "isApiErrorMessage") && !log->on_sidechain) {
            claude_note_answer(log);
            recorder_outcome(log->recorder, log->time_ms, TURN_FAILED, message_text(content, &log->scratch));
        }
        return;
    }
    claude_note_answer(log);
    claude_count_response(log, message);
    claude_reply(log, cJSON_GetStringValue(content));
    cJSON_ArrayForEach (block, content) {
        const char *type = json_text(block, "type");
        if (text_equal(type, "tool_use"))
            claude_read_tool_use(log, block);
        else if (text_equal(type, "text"))
            claude_reply(log, json_text(block, "text"));
        else if (text_equal(type, "thinking") && !log->on_sidechain)
            recorder_thought(log->recorder, json_text(block, "thinking"));
    }
}

static void read_user(struct claude_log *log, const cJSON *message)
{
    const cJSON *block, *content = json_get(message, "content");
    bool has_results = false;
    cJSON_ArrayForEach (block, content)
        if (json_is(block, "type", "tool_result")) {
            claude_read_tool_result(log, block);
            has_results = true;
        }
    if (has_results || log->on_sidechain)
        return;
    if (json_true(log->line, "isCompactSummary"))
        claude_read_summary(log, content);
    else if (json_true(log->line, "isMeta"))
        claude_read_meta_text(log, content);
    else
        claude_read_user_text(log, content);
}

/* Older versions write a title for a message, and also into the logs of other sessions. It waits for its message. */
static void read_old_title(struct claude_log *log)
{
    const char *leaf = json_text(log->line, "leafUuid"), *title = json_text(log->line, "summary");
    cJSON *waiting = json_object(log->reading->state, "titles");
    if (!leaf || !title || cJSON_GetArraySize(waiting) == MOST_WAITING_TITLES ||
        cJSON_GetObjectItemCaseSensitive(waiting, leaf))
        return;
    if (recorder_first_sight(log->recorder, leaf))
        cJSON_AddStringToObject(waiting ? waiting : cJSON_AddObjectToObject(log->reading->state, "titles"), leaf,
                                title);
    else
        recorder_set(log->recorder, &recorder_session(log->recorder)->generated_title, title);
}

static bool is_new_line(struct claude_log *log)
{
    const char *uuid = json_text(log->line, "uuid");
    if (recorder_first_sight(log->recorder, uuid))
        return true;
    cJSON *title = cJSON_DetachItemFromObjectCaseSensitive(json_object(log->reading->state, "titles"), uuid);
    bool was_awaited = title != NULL;
    recorder_set(log->recorder, &recorder_session(log->recorder)->generated_title, cJSON_GetStringValue(title));
    cJSON_Delete(title);
    return was_awaited;
}

/* Each way of copying a session leaves the original's id somewhere else. */
static void note_origin(struct claude_log *log)
{
    static const char *const PLACES[] = {"sessionId", "requestSessionId", "forkedFrom.sessionId"};
    struct session *session = recorder_session(log->recorder);
    recorder_work_in(log->recorder, json_text(log->line, "cwd"));
    if (log->is_subagent) {
        recorder_set_once(log->recorder, &session->parent_id, json_text(log->line, "sessionId"));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        const char *id = json_text(log->line, PLACES[i]);
        if (id && strcmp(id, session->id) != 0)
            recorder_set(log->recorder, &session->forked_from, id);
    }
}

static bool begin_message(struct claude_log *log)
{
    if (!is_new_line(log))
        return false;
    log->time_ms = json_time(log->line, "timestamp");
    log->on_sidechain = !log->is_subagent && json_true(log->line, "isSidechain");
    note_origin(log);
    return true;
}

/* A fork inherits its parent's link, and has it before any turn. */
static void read_pr_link(struct claude_log *log)
{
    const char *url = json_text(log->line, "prUrl");
    int64_t number = json_int(log->line, "prNumber", 0), time_ms = json_time(log->line, "timestamp");
    if (number <= 0 || !recorder_first_sight(log->recorder, url) || !recorder_turn_count(log->recorder))
        return;
    buf_truncate(&log->text, 0);
    buf_printf(&log->text, "%lld", (long long)number);
    recorder_ref(log->recorder, &(struct ref){REF_PR, log->text.data, url, recorder_turn_at(log->recorder, time_ms),
                                              time_ms, .made = false});
}

static void read_bookkeeping(struct claude_log *log, const char *type)
{
    struct session *session = recorder_session(log->recorder);
    if (text_is_one_of(type, IGNORED_TYPES))
        return;
    if (text_equal(type, "ai-title"))
        recorder_set(log->recorder, &session->generated_title, json_text(log->line, "aiTitle"));
    else if (text_equal(type, "custom-title"))
        recorder_set(log->recorder, &session->name, json_text(log->line, "customTitle"));
    else if (text_equal(type, "summary"))
        read_old_title(log);
    else if (text_equal(type, "relocated")) /* a line's own cwd also follows each `cd` of the shell */
        recorder_move(log->recorder, json_text(log->line, "relocatedCwd"));
    else if (text_equal(type, "pr-link"))
        read_pr_link(log);
    else if (text_equal(type, "cost-state"))
        claude_read_cost_state(log);
    else
        reading_unknown_type(log->reading, type);
}

static void read_line(void *context, const cJSON *line)
{
    struct claude_log *log = context;
    const char *type = json_text(line, "type");
    bool from_assistant = text_equal(type, "assistant");
    log->line = line;
    if (from_assistant || text_equal(type, "user")) {
        if (!begin_message(log))
            return;
        reading_unknown_fields(log->reading, line, KNOWN_FIELDS);
        (from_assistant ? read_assistant : read_user)(log, json_get(line, "message"));
    } else if (text_equal(type, "attachment")) {
        if (json_is(line, "attachment.type", "queued_command") && begin_message(log))
            claude_read_queued_prompt(log);
    } else if (text_equal(type, "system") && json_is(line, "subtype", "local_command")) {
        if (begin_message(log))
            claude_read_local_command(log);
    } else {
        read_bookkeeping(log, type);
    }
}

static void read_side_files(struct reading *reading)
{
    struct session *session = recorder_session(reading->recorder);
    cJSON *title = side_file_json(reading, CLAUDE_TITLE), *meta = side_file_json(reading, CLAUDE_AGENT_META);
    recorder_set(reading->recorder, &session->name, json_text(title, "customTitle"));
    recorder_set(reading->recorder, &session->agent_name, json_text(meta, "agentType"));
    recorder_set(reading->recorder, &session->agent_description, json_text(meta, "description"));
    recorder_set(reading->recorder, &session->generated_title, json_text(meta, "description"));
    cJSON_Delete(title);
    cJSON_Delete(meta);
}

bool claude_read(struct reading *reading, struct error *err)
{
    const char *id = reading->unit->id;
    const char *path = log_fullest_copy(reading->unit, CLAUDE_LOG, err);
    if (!path)
        return false;
    bool names_parent = recorder_take_parent(reading->recorder, id);
    /* Version 2.0 kept agent-ID.jsonl beside the sessions, so only its lines name the parent. */
    struct claude_log log = {reading, reading->recorder, .is_subagent = names_parent || text_starts_with(id, "agent-")};
    /* Second copies of output and files, pictures, and the system's prompt and tools. */
    static const char *const UNREAD[] = {"toolUseResult.file",
                                         "toolUseResult.originalFile",
                                         "toolUseResult.stdout",
                                         "message.content.source",
                                         "message.content.content.source",
                                         "shape.system",
                                         "shape.tools",
                                         "attachment.tools",
                                         "attachment.systemPrompt",
                                         NULL};
    reading->unread = UNREAD;
    claude_load_side_requests(&log);
    bool ok = reading_log(reading, path, read_line, &log, err);
    if (ok)
        read_side_files(reading);
    buf_release(&log.text);
    buf_release(&log.scratch);
    cJSON_Delete(log.intended_diffs);
    LIST_RELEASE(log.side_requests);
    arena_release(&log.arena);
    return ok;
}
