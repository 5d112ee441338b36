#include "store/source/kit/copilot/copilot_events.h"

#include "store/source/kit/copilot/copilot_todos.h"
#include "store/source/kit/copilot/copilot_tools.h"
#include "store/source/kit/copilot/copilot_words.h"
#include "store/source/kit/message.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

/* What is kept from one read to the next. */
static const char FOLDER[] = "folder";             /* the working folder, once it has moved */
static const char WORKING[] = "working";           /* this launch has had a prompt */
static const char NOTIFIED[] = "notified";         /* the client has just told the model of a background job */
static const char MADE_UP[] = "made_up";           /* the id of the call that it then made in the model's name */
static const char RUNNING[] = "running";           /* an object whose keys are the ids of open calls */
static const char AGENTS[] = "agents";             /* an object from the ids of task calls to their subagents' names */
static const char TODO_QUERIES[] = "todo_queries"; /* an object from the ids of open calls to their SQL */

struct event {
    struct reading *reading;
    struct recorder *recorder;
    const char *log_path;
    const cJSON *whole, *data;
    int64_t time_ms;
    bool by_subagent;
};

static cJSON *kept_object(const struct event *event, const char *key)
{
    cJSON *object = json_object(event->reading->state, key);
    return object ? object : cJSON_AddObjectToObject(event->reading->state, key);
}

static bool is_by_subagent(const cJSON *event)
{
    return json_text(event, "agentId") || json_text(event, "data.parentToolCallId");
}

bool copilot_is_prompt(const cJSON *event)
{
    if (!json_is(event, "type", "user.message") || is_by_subagent(event) ||
        json_true(event, "data.isAutopilotContinuation") || copilot_is_button(json_text(event, "data.content")))
        return false;
    return text_equal(text_or(json_text(event, "data.source"), "user"), "user") &&
           (!text_is_blank(json_text(event, "data.content")) ||
            cJSON_GetArraySize(json_array(event, "data.attachments")));
}

/* A session keeps the folder that it started in. Its branch follows switches there. */
static void take_context(const struct event *event, const cJSON *context, bool starting)
{
    struct recorder *recorder = event->recorder;
    struct session *session = recorder_session(recorder);
    void (*set)(struct recorder *, const char **, const char *) = starting ? recorder_set : recorder_set_once;
    set(recorder, &session->cwd, json_text(context, "cwd"));
    recorder_move(recorder, json_text(context, "cwd"));
    set(recorder, &session->git_root, json_text(context, "gitRoot"));
    set(recorder, &session->repository, json_text(context, "repository"));
    set(recorder, &session->host_type, json_text(context, "hostType"));
    char *root = json_text(context, "gitRoot") ? path_resolve(NULL, json_text(context, "gitRoot")) : NULL;
    const char *below = path_below(session->git_root, root);
    if (!root || (below && !*below))
        recorder_set(recorder, &session->branch, json_text(context, "branch"));
    free(root);
    if (json_text(context, "cwd"))
        reading_keep_text(event->reading, FOLDER, json_text(context, "cwd"));
}

static void take_start(const struct event *event)
{
    take_context(event, json_get(event->data, "context"), true);
}

static void take_resume(const struct event *event)
{
    take_context(event, json_get(event->data, "context"), false);
    reading_keep_text(event->reading, WORKING, NULL);
    reading_keep_text(event->reading, RUNNING, NULL);
}

static void take_context_change(const struct event *event)
{
    take_context(event, event->data, false);
}

/* Only the name is taken from the tag: the folder may have moved, and the log is not to choose what is read. */
static bool add_pasted_file(struct buf *out, const char *log_path, const char *path, size_t length)
{
    const char *name = path + length;
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    char *folder = path_folder(log_path), *file = xformat("%s/files/%.*s", folder, (int)(path + length - name), name);
    struct buf bytes = {0};
    bool found = file_read(file, JSON_RECORD_LIMIT, &bytes, NULL);
    if (found)
        text_add_valid(out, buf_text(&bytes), bytes.length);
    buf_release(&bytes);
    free(file);
    free(folder);
    return found;
}

static void add_with_pastes(struct buf *out, const char *log_path, const char *text)
{
    static const char OPENING[] = "<pasted_content file=\"";
    for (const char *tag, *end; (tag = strstr(text, OPENING)) && (end = strstr(tag + strlen(OPENING), "/>"));
         text = end + 2) {
        const char *path = tag + strlen(OPENING);
        buf_add(out, text, (size_t)(tag - text));
        if (!add_pasted_file(out, log_path, path, MIN(strcspn(path, "\""), (size_t)(end - path))))
            buf_add(out, tag, (size_t)(end + 2 - tag));
    }
    buf_puts(out, text);
}

static void take_user_message(const struct event *event)
{
    if (!copilot_is_prompt(event->whole))
        return;
    struct buf prompt = {0};
    add_with_pastes(&prompt, event->log_path, text_or(json_text(event->data, "content"), ""));
    recorder_prompt(event->recorder, event->time_ms, buf_text(&prompt), NULL);
    buf_release(&prompt);
    reading_keep_text(event->reading, WORKING, "yes");
}

static void take_notification(const struct event *event)
{
    if (!event->by_subagent)
        reading_keep_text(event->reading, NOTIFIED, "yes");
}

static void take_assistant_message(const struct event *event)
{
    if (event->by_subagent)
        return;
    const cJSON *request = cJSON_GetArrayItem(json_array(event->data, "toolRequests"), 0);
    if (json_text(event->reading->state, NOTIFIED) && !json_text(event->data, "model") &&
        !json_get(event->data, "outputTokens") && text_starts_with(json_text(request, "name"), "read_"))
        reading_keep_text(event->reading, MADE_UP, json_text(request, "toolCallId"));
    reading_keep_text(event->reading, NOTIFIED, NULL);
    recorder_thought(event->recorder, json_text(event->data, "reasoningText"));
    recorder_reply(event->recorder, event->time_ms, json_text(event->data, "content"));
}

static void take_reasoning(const struct event *event)
{
    if (!event->by_subagent)
        recorder_thought(event->recorder, json_text(event->data, "content"));
}

static void take_task_complete(const struct event *event)
{
    if (!event->by_subagent)
        recorder_reply(event->recorder, event->time_ms, json_text(event->data, "summary"));
}

static void take_subagent(const struct event *event)
{
    const char *id = json_text(event->data, "toolCallId"), *name = json_text(event->data, "agentName");
    if (id && name)
        cJSON_AddStringToObject(kept_object(event, AGENTS), id, name);
}

static const char *subagent_of(const struct event *event)
{
    if (!event->by_subagent)
        return NULL;
    const char *task = text_or(json_text(event->data, "parentToolCallId"), "");
    return text_or(json_text(cJSON_GetObjectItemCaseSensitive(kept_object(event, AGENTS), task), ""), "subagent");
}

static void take_call(const struct event *event)
{
    const char *id = json_text(event->data, "toolCallId");
    if (id && json_is(event->reading->state, MADE_UP, id))
        return;
    struct session *session = recorder_session(event->recorder);
    const char *first_folder = session->cwd;
    session->cwd = text_or(json_text(event->reading->state, FOLDER), first_folder);
    copilot_start_call(event->recorder, (struct call_start){
                                            .id = id,
                                            .name = json_text(event->data, "toolName"),
                                            .arguments = json_get(event->data, "arguments"),
                                            .agent = subagent_of(event),
                                            .by_user = json_is(event->whole, "type", "tool.user_requested"),
                                            .time_ms = event->time_ms,
                                        });
    session->cwd = first_folder;
    if (id && json_is(event->data, "toolName", "sql") && copilot_is_todo_query(json_get(event->data, "arguments")))
        cJSON_AddStringToObject(kept_object(event, TODO_QUERIES), id, json_text(event->data, "arguments.query"));
    if (id && !event->by_subagent)
        cJSON_AddNullToObject(kept_object(event, RUNNING), id);
}

static void close_call(const struct event *event, struct call_result result)
{
    result.time_ms = event->time_ms;
    cJSON *query = cJSON_DetachItemFromObjectCaseSensitive(json_object(event->reading->state, TODO_QUERIES), result.id);
    if (cJSON_IsString(query) && result.status == CALL_OK)
        copilot_take_todo_query(event->reading, result.id, cJSON_GetStringValue(query));
    cJSON_Delete(query);
    copilot_finish_call(event->recorder, result);
    if (result.id)
        cJSON_DeleteItemFromObjectCaseSensitive(kept_object(event, RUNNING), result.id);
}

static bool is_refusal(const char *kind)
{
    return text_starts_with(kind, "denied") || text_starts_with(kind, "reject") || text_equal(kind, "cancelled");
}

static enum call_status status_of_error(const char *code)
{
    if (text_is_one_of(code, NAMES("cancelled", "aborted", "interrupted")))
        return CALL_INTERRUPTED;
    return is_refusal(code) ? CALL_DENIED : CALL_FAILED;
}

static void take_result(const struct event *event)
{
    const cJSON *data = event->data;
    struct call_result result = {.id = json_text(data, "toolCallId"), .status = CALL_OK};
    const struct call *call = recorder_open_call(event->recorder, result.id);
    result.output = text_or(json_text(data, "result.content"), json_text(data, "result"));
    if (cJSON_IsFalse(json_get(data, "success"))) {
        result.status = status_of_error(json_text(data, "error.code"));
        result.output = text_or(json_text(data, "error.message"), text_or(json_text(data, "error"), result.output));
    }
    if (call && call->kind == CALL_SHELL)
        result.exit_code = (int)json_int(data, "shellExecution.exitCode", copilot_exit_code(result.output));
    /* An edit's arguments may hold only part of a line. */
    const char *hunks = call && call->kind == CALL_EDIT
                            ? strstr(text_or(json_text(data, "result.detailedContent"), ""), "\n@@ ")
                            : NULL;
    if (hunks)
        recorder_call_corrects_diff(event->recorder, result.id, NULL, hunks + 1);
    close_call(event, result);
}

static void take_permission(const struct event *event)
{
    const char *id = json_text(event->data, "toolCallId");
    if (!id || !is_refusal(json_text(event->data, "result.kind")))
        return;
    recorder_call_answer(event->recorder, id, json_text(event->data, "result.feedback"));
    close_call(event, (struct call_result){id, CALL_DENIED, .output = NULL});
}

static void take_abort(const struct event *event)
{
    if (event->by_subagent)
        return;
    for (const cJSON *call; (call = kept_object(event, RUNNING)->child);)
        close_call(event, (struct call_result){call->string, CALL_INTERRUPTED, .output = NULL});
    if (json_text(event->reading->state, WORKING))
        recorder_outcome(event->recorder, event->time_ms, TURN_ABORTED, NULL);
}

static void take_error(const struct event *event)
{
    if (!event->by_subagent && json_text(event->reading->state, WORKING))
        recorder_outcome(event->recorder, event->time_ms, TURN_FAILED, json_text(event->data, "message"));
}

static const char *tagged_text(struct arena *arena, const char *text, const char *tag)
{
    struct buf inside = {0};
    return message_add_element(&inside, text, tag) ? arena_take(arena, &inside) : NULL;
}

void copilot_record_summary(struct recorder *recorder, int64_t time_ms, const char *summary)
{
    if (text_is_blank(summary))
        return;
    struct arena arena = {0};
    struct checkpoint checkpoint = {.time_ms = time_ms, .title = tagged_text(&arena, summary, "checkpoint_title")};
    bool tagged = false;
    for (int section = 0; section < SECTION_COUNT; section++) {
        checkpoint.sections[section] = tagged_text(&arena, summary, SECTION_NAMES[section]);
        tagged |= checkpoint.sections[section] != NULL;
    }
    if (!tagged)
        checkpoint.sections[SECTION_OVERVIEW] = summary;
    recorder_checkpoint(recorder, &checkpoint);
    arena_release(&arena);
}

static void take_compaction(const struct event *event)
{
    if (!event->by_subagent && !cJSON_IsFalse(json_get(event->data, "success")))
        copilot_record_summary(event->recorder, event->time_ms, json_text(event->data, "summaryContent"));
}

static const struct {
    const char *type;
    void (*take)(const struct event *event);
} HANDLERS[] = {
    {"assistant.message", take_assistant_message},
    {"tool.execution_start", take_call},
    {"tool.execution_complete", take_result},
    {"user.message", take_user_message},
    {"tool.user_requested", take_call},
    {"permission.completed", take_permission},
    {"assistant.reasoning", take_reasoning},
    {"subagent.started", take_subagent},
    {"system.notification", take_notification},
    {"session.start", take_start},
    {"session.resume", take_resume},
    {"session.context_changed", take_context_change},
    {"session.compaction_complete", take_compaction},
    {"session.task_complete", take_task_complete},
    {"session.error", take_error},
    {"abort", take_abort},
};

/* Types that say nothing of the conversation, by how they start. */
static bool is_known_aside(const char *type)
{
    static const char *const STARTS[] = {
        "assistant.turn_",
        "session.usage_",
        "system.message",
        "session.shutdown",
        "session.info",
        "session.warning",
        "session.mode",
        "session.permission",
        "session.compaction_start",
        "session.truncation",
        "session.plan_changed",
        "session.auto_mode_resolved",
        "session.workspace_file_changed",
        "session.binary_asset",
        "session.handoff",
        "session.context_cleared",
        "session.schedule_",
        "session.canvas.",
        "session.fusion_",
        "assistant.fusion_",
        "session.autopilot_",
        "session.remote_",
        "permission.",
        "human_response.",
        "subagent.",
        "skill.",
        "hook.",
        "model.",
        "mcp.",
        "tool_search.",
        "external_tool.",
    };
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (text_starts_with(type, STARTS[i]))
            return true;
    return false;
}

void copilot_take_event(struct reading *reading, const char *log_path, const cJSON *event)
{
    static const char *const FIELDS[] = {"type", "data", "id", "timestamp", "parentId", "agentId", "ephemeral", NULL};
    const char *type = json_text(event, "type");
    int64_t time_ms = json_time(event, "timestamp");
    reading_unknown_fields(reading, event, FIELDS);
    recorder_time(reading->recorder, time_ms);
    if (text_equal(type, "session.info") && json_is(event, "data.infoType", "rewind"))
        recorder_note_erased_turns(reading->recorder, time_ms);
    for (size_t i = 0; i < COUNT_OF(HANDLERS); i++)
        if (text_equal(type, HANDLERS[i].type)) {
            HANDLERS[i].take(&(struct event){reading, reading->recorder, log_path, event, json_get(event, "data"),
                                             time_ms, is_by_subagent(event)});
            return;
        }
    if (!is_known_aside(type))
        reading_unknown_type(reading, type);
}
