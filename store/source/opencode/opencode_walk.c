/* What OpenCode's sessions, messages and parts mean. An assistant message is one request. */
#include "store/source/opencode/opencode.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

#define USER_COMMAND_NOTICE "The following tool was executed by the user"
#define SUBAGENT_OPENING "You are a subagent spawned by another session.\n"

/* "New session - 2026-12-25T09:00:00.000Z" */
static bool is_placeholder(const char *title)
{
    const char *time = text_or(text_after(title, "New session - "), text_after(title, "Child session - "));
    return time && isdigit((unsigned char)*time);
}

/* In 1.x a subagent's title is "DESCRIPTION (@TYPE subagent)". */
static void name_subagent(struct opencode_walk *walk, const struct opencode_session *stored)
{
    struct session *session = recorder_session(walk->recorder);
    const char *title = text_or(session->generated_title, "");
    const char *note = text_ends_with(title, " subagent)") ? strstr(title, " (@") : NULL;
    char *description = xstrndup(title, note ? (size_t)(note - title) : strlen(title));
    char *type = note ? xstrndup(note + strlen(" (@"), strcspn(note + strlen(" (@"), " ")) : NULL;
    recorder_set(walk->recorder, &session->generated_title, description);
    recorder_set(walk->recorder, &session->agent_description, description);
    recorder_set(walk->recorder, &session->agent_name, text_or(stored->agent, type));
    free(type);
    free(description);
}

static bool is_before_1_3(const char *version)
{
    if (!version || !isdigit((unsigned char)*version) || text_starts_with(version, "0.0.0"))
        return false; /* 0.0.0-CHANNEL-TIME is a build of any age */
    char *rest;
    long major = strtol(version, &rest, 10), minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    return major < 1 || (major == 1 && minor < 3);
}

void opencode_take_session(struct opencode_walk *walk, const struct opencode_session *stored)
{
    struct recorder *recorder = walk->recorder;
    struct session *session = recorder_session(recorder);
    recorder_set(recorder, &session->cwd, stored->directory);
    recorder_set(recorder, &session->parent_id, stored->parent_id);
    recorder_set(recorder, &session->forked_from, stored->forked_from);
    if (!is_placeholder(stored->title))
        recorder_set(recorder, &session->generated_title, stored->title);
    if (session->parent_id)
        name_subagent(walk, stored);
    recorder_time(recorder, stored->created_ms);
    walk->created_ms = stored->created_ms;
    walk->output_has_reasoning = is_before_1_3(stored->version);
    /* With a partID, only the end of a reply is undone, and its turn stays. */
    if (!json_text(stored->revert, "partID"))
        xreplace(&walk->undone_from, json_text(stored->revert, "messageID"));
}

/* A fork begins with copies of its origin's messages, tokens and all. They have new ids, but their old times, which are
 * before the fork's own. False for those. */
static bool enter_message(struct opencode_walk *walk, const char *id, const cJSON *message)
{
    if (walk->undone_from && text_equal(id, walk->undone_from))
        walk->kept_turns = recorder_turn_count(walk->recorder);
    walk->time_ms = json_time(message, "time.created");
    if (!walk->past_copies && walk->time_ms && walk->time_ms < walk->created_ms) {
        walk->last_copy_ms = walk->time_ms;
        return false;
    }
    walk->past_copies |= walk->time_ms > 0;
    walk->message = message;
    walk->steps.count = 0;
    buf_truncate(&walk->text, 0);
    buf_truncate(&walk->attachments, 0);
    return true;
}

/* `opencode run "two words"` stores its argument inside quotes, with a backslash before each quote in it. */
static bool add_unquoted(struct buf *out, const char *text)
{
    size_t length = strlen(text);
    if (length < 3 || *text != '"' || text[length - 1] != '"' || !strchr(text, ' '))
        return false;
    for (size_t i = 1; i < length - 1; i++) {
        if (text[i] == '"' && text[i - 1] != '\\')
            return false;
        if (text[i] != '\\' || text[i + 1] != '"' || i + 2 == length)
            buf_putc(out, text[i]);
    }
    return true;
}

static void take_prompt(struct opencode_walk *walk, const char *stored)
{
    struct buf trimmed = {0}, unquoted = {0};
    message_add_trimmed(&trimmed, stored, strlen(stored));
    const char *prompt = add_unquoted(&unquoted, buf_text(&trimmed)) ? buf_text(&unquoted) : buf_text(&trimmed);
    prompt = text_or(prompt, buf_text(&walk->attachments));
    /* When a request overflows the context, the client compacts it and then sends the prompt again by itself. */
    bool is_replay = walk->awaits_replay && hash_text(prompt) == walk->last_prompt;
    if (*prompt && !is_replay)
        recorder_prompt(walk->recorder, walk->time_ms, prompt, NULL);
    if (*prompt) {
        walk->last_prompt = hash_text(prompt);
        walk->awaits_replay = false;
        walk->is_working = true;
    }
    buf_release(&unquoted);
    buf_release(&trimmed);
}

/* Stands for a prompt that has no words. */
static void note_attachment(struct opencode_walk *walk, const char *name)
{
    buf_join(&walk->attachments, " ", "[");
    buf_printf(&walk->attachments, "%s]", text_or(name, "attachment"));
}

/* The client adds synthetic text for the model, and plugins add ignored text for the user. Neither was typed. */
static bool take_user_part(struct opencode_walk *walk, const char *type, const cJSON *part)
{
    const char *text = json_text(part, "text");
    if (text_equal(type, "text") && json_true(part, "synthetic"))
        walk->in_user_command |= text_starts_with(text, USER_COMMAND_NOTICE);
    else if (text_equal(type, "text") && !json_true(part, "ignored"))
        buf_join(&walk->text, "\n\n", text);
    else if (text_equal(type, "subtask"))
        buf_join(&walk->text, "\n\n", json_text(part, "prompt"));
    else if (text_equal(type, "file") && !json_true(part, "synthetic"))
        note_attachment(walk, json_text(part, "filename"));
    else if (text_equal(type, "compaction"))
        walk->awaits_replay = json_true(part, "overflow");
    else
        return false;
    return true;
}

/* Whether `output` includes `reasoning` depends on the version and the provider. A total settles it, where there is
 * one. Else the session's version does, unless the message has a time that only 2.x writes. */
static int64_t output_tokens(const struct opencode_walk *walk, const cJSON *tokens, int64_t input)
{
    int64_t output = message_tokens(tokens, "output"), reasoning = message_tokens(tokens, "reasoning");
    int64_t by_total = message_tokens(tokens, "total") - input;
    if (by_total > 0 && by_total == output)
        return output;
    if (by_total == output + reasoning)
        return by_total;
    bool includes = walk->output_has_reasoning && reasoning <= output && !json_get(walk->message, "time.streamed");
    return includes ? output : output + reasoning;
}

/* `step` is a message or a step-finish part. */
static void add_step(struct opencode_walk *walk, const cJSON *step)
{
    const cJSON *message = walk->message, *tokens = json_object(step, "tokens");
    struct usage usage = {
        .time_ms = walk->time_ms,
        .model = text_or(json_text(message, "modelID"), json_text(message, "model.id")),
        .cache_read = message_tokens(tokens, "cache.read"),
        .cache_write = message_tokens(tokens, "cache.write"),
    };
    usage.input = message_tokens(tokens, "input") + usage.cache_read + usage.cache_write;
    usage.output = output_tokens(walk, tokens, usage.input);
    /* A request that failed, or has not ended, has zeros. */
    if (usage.input || usage.output)
        LIST_ADD(walk->steps, (struct logged_cost){json_number(step, "cost", 0), usage});
}

static void add_cost(struct opencode_walk *walk, const struct logged_cost *cost)
{
    struct buf sum = {0};
    logged_costs_sum(&sum, walk->costs.data, cost);
    buf_release(&walk->costs);
    walk->costs = sum;
}

/* A step-finish part repeats its message's tokens. But early versions ran several requests in one message, which then
 * has only those of the last. */
static void record_usage(struct opencode_walk *walk, int flags)
{
    if (walk->steps.count < 2) {
        walk->steps.count = 0;
        add_step(walk, walk->message);
    }
    LIST_EACH (struct logged_cost, step, walk->steps) {
        step->usage.flags = flags;
        recorder_usage(walk->recorder, NULL, &step->usage);
        if (step->usd > 0)
            add_cost(walk, step);
    }
}

static bool take_assistant_part(struct opencode_walk *walk, const char *type, const cJSON *part)
{
    const char *text = json_text(part, "text");
    bool is_summary = json_true(walk->message, "summary");
    if (text_equal(type, "text") && is_summary)
        buf_join(&walk->text, "\n\n", text);
    else if (text_equal(type, "text") && !json_true(part, "synthetic"))
        recorder_reply(walk->recorder, MAX(walk->time_ms, json_time(part, "time.end")), text);
    else if (text_equal(type, "reasoning") && !is_summary)
        recorder_thought(walk->recorder, text);
    else if (text_equal(type, "tool"))
        opencode_take_tool(walk, part);
    else if (text_equal(type, "step-finish"))
        add_step(walk, part);
    else
        return false;
    return true;
}

void opencode_take_part(struct opencode_walk *walk, const cJSON *part)
{
    static const char *const KNOWN[] = {"text",  "reasoning", "file",  "agent", "step-start",
                                        "patch", "snapshot",  "retry", NULL};
    const char *type = json_text(part, "type");
    bool taken = walk->by_user ? take_user_part(walk, type, part) : take_assistant_part(walk, type, part);
    if (!taken && !text_is_one_of(type, KNOWN))
        reading_unknown_type(walk->reading, type);
}

static void record_error(struct opencode_walk *walk, const cJSON *error, int64_t time_ms)
{
    if (json_is(error, "name", "MessageAbortedError") || json_is(error, "type", "aborted")) {
        recorder_outcome(walk->recorder, time_ms, TURN_ABORTED, NULL);
        return;
    }
    const char *text = text_or(json_text(error, "data.message"), json_text(error, "message"));
    recorder_outcome(walk->recorder, time_ms, TURN_FAILED, text_or(text, json_text(error, "name")));
}

static void record_ending(struct opencode_walk *walk)
{
    const cJSON *message = walk->message, *error = json_object(message, "error");
    int64_t ended_ms = json_time(message, "time.completed");
    if (error)
        record_error(walk, error, ended_ms);
    else if (json_is(message, "finish", "stop"))
        recorder_outcome(walk->recorder, ended_ms, TURN_DONE, NULL);
    else if (json_is(message, "finish", "tool-calls") || (json_object(message, "time") && !ended_ms))
        recorder_outcome(walk->recorder, MAX(ended_ms, walk->time_ms), TURN_OPEN, NULL);
}

static void record_compaction(struct opencode_walk *walk, const char *summary)
{
    record_usage(walk, USAGE_COMPACTION);
    if (text_is_blank(summary) || json_object(walk->message, "error"))
        return;
    recorder_checkpoint(walk->recorder,
                        &(struct checkpoint){.time_ms = walk->time_ms, .sections[SECTION_OVERVIEW] = summary});
}

static void begin_request(struct opencode_walk *walk)
{
    struct recorder *recorder = walk->recorder;
    struct session *session = recorder_session(recorder);
    const cJSON *message = walk->message;
    const char *root = json_text(message, "path.root");
    walk->by_user = false;
    recorder_work_in(recorder, json_text(message, "path.cwd"));
    if (!text_equal(root, "/")) /* which it is outside git */
        recorder_set_once(recorder, &session->git_root, root);
    recorder_set(recorder, &session->provider,
                 text_or(json_text(message, "providerID"), json_text(message, "model.providerID")));
}

bool opencode_begin_message(struct opencode_walk *walk, const char *id, const cJSON *message)
{
    const char *role = json_text(message, "role");
    if (!text_is_one_of(role, NAMES("user", "assistant"))) {
        reading_unknown_type(walk->reading, role);
        return false;
    }
    if (!enter_message(walk, id, message))
        return false;
    if (text_equal(role, "assistant")) {
        begin_request(walk);
        return true;
    }
    walk->by_user = true;
    walk->in_user_command = false;
    return true;
}

void opencode_end_message(struct opencode_walk *walk)
{
    if (walk->by_user) {
        take_prompt(walk, buf_text(&walk->text));
    } else if (json_true(walk->message, "summary")) {
        record_compaction(walk, buf_text(&walk->text));
    } else if (walk->in_user_command) {
        walk->in_user_command = false;
    } else {
        record_usage(walk, 0);
        record_ending(walk);
    }
    walk->message = NULL;
}

static void take_typed_prompt(struct opencode_walk *walk, const cJSON *message)
{
    const cJSON *file, *files = json_array(message, "files");
    cJSON_ArrayForEach (file, files)
        note_attachment(walk, json_text(file, "name"));
    const char *text = text_or(json_text(message, "text"), "");
    take_prompt(walk, text_or(text_after(text, SUBAGENT_OPENING), text));
}

static void take_typed_request(struct opencode_walk *walk, const cJSON *message)
{
    begin_request(walk);
    walk->is_working = true;
    const cJSON *part, *parts = json_array(message, "content");
    cJSON_ArrayForEach (part, parts)
        opencode_take_part(walk, part);
    opencode_end_message(walk);
}

/* One also follows a compaction that the user asked for, and says nothing of the turn before that. */
static void take_idle(struct opencode_walk *walk, const cJSON *message)
{
    if (!walk->is_working)
        return;
    walk->is_working = false;
    if (json_is(message, "outcome", "succeeded"))
        recorder_outcome(walk->recorder, walk->time_ms, TURN_DONE, NULL);
    else if (json_is(message, "outcome", "interrupted"))
        recorder_outcome(walk->recorder, walk->time_ms, TURN_ABORTED, NULL);
    else if (json_is(message, "outcome", "failed"))
        record_error(walk, json_object(message, "error"), walk->time_ms);
}

static void take_skill(struct opencode_walk *walk, const char *id, const cJSON *message)
{
    recorder_call(walk->recorder, &(struct call_start){id, "skill", CALL_SKILL, json_text(message, "name"),
                                                       .by_user = true, .time_ms = walk->time_ms});
    recorder_result(walk->recorder, &(struct call_result){id, CALL_OK, .time_ms = walk->time_ms});
}

void opencode_take_typed_message(struct opencode_walk *walk, const char *id, const char *type, const cJSON *message)
{
    static const char *const NOTICES[] = {"synthetic",         "system", "model-switched", "agent-switched",
                                          "location-switched", NULL};
    if (!enter_message(walk, id, message))
        return;
    if (text_equal(type, "user"))
        take_typed_prompt(walk, message);
    else if (text_equal(type, "assistant"))
        take_typed_request(walk, message);
    else if (text_equal(type, "idle"))
        take_idle(walk, message);
    else if (text_equal(type, "compaction"))
        record_compaction(walk, json_is(message, "status", "running") ? NULL : json_text(message, "summary"));
    else if (text_equal(type, "shell"))
        opencode_take_user_command(walk, id, message);
    else if (text_equal(type, "skill"))
        take_skill(walk, id, message);
    else if (!text_is_one_of(type, NOTICES))
        reading_unknown_type(walk->reading, type);
    walk->message = NULL;
}

void opencode_finish_walk(struct opencode_walk *walk)
{
    /* An undone turn keeps its rows until the next prompt, so that it can be redone. */
    if (walk->kept_turns != UNKNOWN)
        recorder_rewind(walk->recorder, walk->kept_turns);
    recorder_set(walk->recorder, &recorder_session(walk->recorder)->logged_costs, walk->costs.data);
    buf_release(&walk->costs);
    free(walk->undone_from);
    buf_release(&walk->scratch);
    buf_release(&walk->text);
    buf_release(&walk->attachments);
    LIST_RELEASE(walk->steps);
}
