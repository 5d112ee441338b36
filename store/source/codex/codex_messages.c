/* A rollout has the conversation twice: as events, which are what the user saw, and as response items, which are what
 * the model saw. Words come from the events, since the items mix them with injected text; calls come from the items. */
#include "store/source/codex/codex.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

static const char *const IGNORED_EVENTS[] = {"task_started",
                                             "turn_started",
                                             "agent_reasoning",
                                             "agent_reasoning_raw_content",
                                             "context_compacted",
                                             "item_started",
                                             "exec_command_begin",
                                             "patch_apply_begin",
                                             "mcp_tool_call_begin",
                                             "web_search_end",
                                             "view_image_tool_call",
                                             "image_generation_end",
                                             "exited_review_mode",
                                             "undo_completed",
                                             "thread_name_updated",
                                             "thread_goal_cleared",
                                             "guardian_assessment",
                                             "collab_agent_spawn_end",
                                             "collab_agent_interaction_end",
                                             "collab_waiting_end",
                                             "collab_close_end",
                                             "collab_resume_end",
                                             NULL};

static const char *const IGNORED_ITEMS[] = {
    "Reasoning", "ContextCompaction", "SubAgentActivity", "CollabAgentToolCall", "WebSearch",
    "ImageView", "ImageGeneration",   "HookPrompt",       "ExitedReviewMode",    NULL};

static const char *const IGNORED_RESPONSES[] = {"additional_tools",   "ghost_snapshot",        "compaction",
                                                "compaction_summary", "image_generation_call", NULL};

static bool is_injected(const char *text)
{
    static const char *const OPENINGS[] = {"<environment_context>",
                                           "<user_instructions>",
                                           "# AGENTS.md instructions",
                                           "<user_shell_command>",
                                           "<turn_aborted>",
                                           "<subagent_notification>",
                                           "<hook_prompt",
                                           "<skill>",
                                           "<user_action>",
                                           "<codex_internal_context",
                                           "<goal_context>"};
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (text_starts_with(text, OPENINGS[i]))
            return true;
    return false;
}

/* True for words that were just logged in the other of the two shapes of event. */
static bool is_echo(struct codex_log *log, const char *text, bool in_item)
{
    int64_t hash = (uint32_t)hash_text(text);
    bool echo = hash == log->facts[FACT_LAST_SAID] && in_item != log->facts[FACT_LAST_SAID_IN_ITEM];
    log->facts[FACT_LAST_SAID] = echo ? 0 : hash;
    log->facts[FACT_LAST_SAID_IN_ITEM] = in_item;
    return echo;
}

void codex_start_turn(struct codex_log *log, int64_t time_ms, const char *prompt)
{
    codex_leave_running(log);
    recorder_prompt(log->recorder, time_ms, prompt, NULL);
    reading_keep_text(log->reading, "command", NULL);
    log->facts[FACT_WORKING] = true;
    log->facts[FACT_SUMMARISING] = log->facts[FACT_AFTER_GOAL] = log->facts[FACT_MAKING_GOAL] = false;
}

/* The answer to a question that did not hold up the model comes as a prompt, wrapped in JSON. */
static const char *unwrapped_answers(struct codex_log *log, const char *text)
{
    static const char TAG[] = "send_user_message_question_reply";
    struct buf *words = &log->scratch;
    buf_truncate(words, 0);
    if (!text_starts_with(text_after(text, "<"), TAG) || !message_add_element(words, text, TAG))
        return text;
    cJSON *reply, *replies = json_parse(buf_text(words), NULL);
    buf_truncate(words, 0);
    message_add_answers(words, json_get(replies, "answer"));
    cJSON_ArrayForEach (reply, replies)
        message_add_answers(words, json_get(reply, "answer"));
    cJSON_Delete(replies);
    return text_or(buf_text(words), text);
}

static bool repeats_goal(const struct codex_log *log, const char *text)
{
    return log->facts[FACT_AFTER_GOAL] &&
           json_is(log->reading->state, "goal", text_or(text_after(text, "/goal "), text));
}

static void read_prompt(struct codex_log *log, const char *text, bool in_item)
{
    static const char REQUEST[] = "## My request for Codex:";
    text = text_skip_space(text);
    if (is_injected(text) || is_echo(log, text, in_item) || repeats_goal(log, text))
        return;
    const char *request = *text == '#' ? strstr(text, REQUEST) : NULL; /* after what an editor puts first */
    text = request ? text_skip_space(request + strlen(REQUEST)) : text_or(text, "[image]");
    codex_start_turn(log, log->time_ms, unwrapped_answers(log, text));
}

static void read_reply(struct codex_log *log, const char *text, bool in_item)
{
    codex_note_answer(log);
    if (!is_echo(log, text, in_item))
        recorder_reply(log->recorder, log->time_ms, text);
    log->facts[FACT_REPLIED] = true;
    log->facts[FACT_SUMMARISING] = false;
}

static void end_task(struct codex_log *log, enum turn_outcome outcome, const char *error)
{
    /* A provider's error is often its JSON answer, whole. */
    cJSON *answer = text_starts_with(error, "{") ? json_parse(error, NULL) : NULL;
    codex_leave_running(log);
    if (log->facts[FACT_WORKING])
        recorder_outcome(log->recorder, log->time_ms, outcome, text_or(json_text(answer, "error.message"), error));
    log->facts[FACT_WORKING] = log->facts[FACT_REPLIED] = false;
    if (json_get(log->reading->state, "goal"))
        log->facts[FACT_MAKING_GOAL] = false;
    cJSON_Delete(answer);
}

static void read_item(struct codex_log *log, const cJSON *item)
{
    const char *type = json_text(item, "type"), *id = json_text(item, "id");
    if (text_equal(type, "CommandExecution"))
        codex_read_command_end(log, id, item);
    else if (text_equal(type, "FileChange"))
        codex_read_patch_end(log, id, item);
    else if (text_equal(type, "McpToolCall"))
        codex_read_mcp_end(log, id, item);
    else if (text_equal(type, "AgentMessage"))
        read_reply(log, message_text(json_get(item, "content"), &log->text), true);
    else if (text_equal(type, "UserMessage"))
        read_prompt(log, message_text(json_get(item, "content"), &log->text), true);
    else if (text_equal(type, "Plan"))
        read_reply(log, json_text(item, "text"), true);
    else if (text_equal(type, "EnteredReviewMode"))
        codex_read_review(log, item);
    else if (!text_is_one_of(type, IGNORED_ITEMS))
        reading_unknown_type(log->reading, type);
}

static void roll_back(struct codex_log *log, int64_t turns)
{
    int count = recorder_turn_count(log->recorder);
    if (turns > 0)
        recorder_rewind(log->recorder, count - (int)MIN(turns, count));
}

void codex_read_event(struct codex_log *log, const cJSON *event)
{
    const char *type = json_text(event, "type");
    if (text_equal(type, "token_count"))
        codex_read_token_count(log, event);
    else if (text_equal(type, "item_completed"))
        read_item(log, json_get(event, "item"));
    else if (text_equal(type, "agent_message"))
        read_reply(log, json_text(event, "message"), false);
    else if (text_equal(type, "user_message"))
        read_prompt(log, json_text(event, "message"), false);
    else if (text_equal(type, "exec_command_end"))
        codex_read_command_end(log, json_text(event, "call_id"), event);
    else if (text_equal(type, "patch_apply_end"))
        codex_read_patch_end(log, json_text(event, "call_id"), event);
    else if (text_equal(type, "mcp_tool_call_end"))
        codex_read_mcp_end(log, json_text(event, "call_id"), event);
    else if (text_equal(type, "task_complete") || text_equal(type, "turn_complete"))
        end_task(log, json_object(event, "error") ? TURN_FAILED : TURN_DONE, json_text(event, "error.message"));
    else if (text_equal(type, "turn_aborted"))
        end_task(log, TURN_ABORTED, NULL);
    else if (text_equal(type, "error"))
        end_task(log, TURN_FAILED, json_text(event, "message"));
    else if (text_equal(type, "thread_rolled_back"))
        roll_back(log, json_int(event, "num_turns", 0));
    else if (text_equal(type, "thread_settings_applied"))
        codex_read_settings(log, json_get(event, "thread_settings"));
    else if (text_equal(type, "thread_goal_updated"))
        codex_read_goal(log, json_get(event, "goal"));
    else if (text_equal(type, "entered_review_mode"))
        codex_read_review(log, event);
    else if (!text_is_one_of(type, IGNORED_EVENTS))
        reading_unknown_type(log->reading, type);
}

/* The oldest logs name their folder only to the model: in an element, or before that on a line. */
static void find_folder(struct codex_log *log, const char *context)
{
    static const char LABEL[] = "Current working directory: ";
    buf_truncate(&log->scratch, 0);
    const char *line = message_add_element(&log->scratch, context, "cwd") ? NULL : strstr(context, LABEL);
    if (line)
        message_add_trimmed(&log->scratch, line + strlen(LABEL), strcspn(line + strlen(LABEL), "\n"));
    recorder_work_in(log->recorder, buf_text(&log->scratch));
}

static void read_message(struct codex_log *log, const cJSON *item, bool has_events)
{
    bool from_user = json_is(item, "role", "user"), from_model = json_is(item, "role", "assistant");
    /* What the model wrote and the user was not shown is a summary for compaction. */
    if (from_model && has_events)
        log->facts[FACT_SUMMARISING] = !log->facts[FACT_REPLIED];
    else if (from_model)
        recorder_reply(log->recorder, log->time_ms, message_text(json_get(item, "content"), &log->text));
    const char *text = from_user ? message_text(json_get(item, "content"), &log->text) : NULL;
    if (!text || codex_read_goal_context(log, text))
        return;
    if (text_starts_with(text, "<user_shell_command>"))
        codex_read_user_command(log, text);
    else if (text_starts_with(text, "<environment_context>"))
        find_folder(log, text);
    else if (!has_events)
        read_prompt(log, text, false);
}

/* Threads also send each other notes and answers, which are no turns. */
static void read_task(struct codex_log *log, const cJSON *item)
{
    static const char PAYLOAD[] = "\nPayload:\n";
    const char *text = message_text(json_get(item, "content"), &log->text);
    if (!text || !text_starts_with(text, "Message Type: NEW_TASK") || !recorder_session(log->recorder)->parent_id)
        return;
    const char *task = text_after(strstr(text, PAYLOAD), PAYLOAD);
    const cJSON *block, *blocks = json_array(item, "content");
    cJSON_ArrayForEach (block, blocks)
        task = text_or(task, codex_unless_sealed(json_text(block, "encrypted_content")));
    read_prompt(log, text_or(task, text), false);
}

static void read_reasoning(struct codex_log *log, const cJSON *item)
{
    const char *whole = message_text(json_get(item, "content"), &log->text);
    recorder_thought(log->recorder, whole ? whole : message_text(json_get(item, "summary"), &log->text));
}

void codex_read_response(struct codex_log *log, const cJSON *item, bool has_events)
{
    static const char *const CALLS[] = {"function_call", "custom_tool_call", "local_shell_call", "tool_search_call",
                                        NULL};
    static const char *const OUTPUTS[] = {"function_call_output", "custom_tool_call_output", "tool_search_output",
                                          NULL};
    const char *type = json_text(item, "type");
    if (text_is_one_of(type, CALLS))
        codex_start_call(log, item);
    else if (text_is_one_of(type, OUTPUTS))
        codex_read_output(log, item);
    else if (text_equal(type, "message"))
        read_message(log, item, has_events);
    else if (text_equal(type, "reasoning"))
        read_reasoning(log, item);
    else if (text_equal(type, "agent_message"))
        read_task(log, item);
    else if (text_equal(type, "web_search_call"))
        codex_read_web_search(log, item);
    else if (!text_is_one_of(type, IGNORED_RESPONSES))
        reading_unknown_type(log->reading, type);
}

/* A summary that the server made is encrypted, and the message is then empty. */
void codex_read_compaction(struct codex_log *log, const cJSON *payload)
{
    const char *summary = text_or(json_text(payload, "message"), "");
    if (text_starts_with(summary, "Another language model started"))
        summary = text_skip_space(summary + strcspn(summary, "\n"));
    recorder_checkpoint(log->recorder, &(struct checkpoint){.time_ms = log->time_ms,
                                                            .sections[SECTION_OVERVIEW] = text_or(summary, NULL)});
    log->facts[FACT_SUMMARISING] = false;
}
