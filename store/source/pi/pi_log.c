/* Reads a Pi log entry by entry. Every branch's tokens count, but only the last branch is the conversation. */
#include "store/source/pi/pi.h"

#include "store/record/logged_cost.h"
#include "store/source/kit/log_copies.h"
#include "store/source/kit/message.h"
#include "store/source/kit/recorder_gaps.h"
#include "store/util/text.h"

#include <string.h>

static const char *const IGNORED_TYPES[] = {"model_change",
                                            "thinking_level_change",
                                            "custom",
                                            "custom_message",
                                            "label",
                                            "context_edit",
                                            "branch_summary",
                                            "usage",
                                            NULL};
static const char *const IGNORED_ROLES[] = {"system", "custom", "hookMessage", "branchSummary", "compactionSummary",
                                            NULL};

static void read_header(struct pi_log *log, const cJSON *line)
{
    struct session *session = recorder_session(log->recorder);
    recorder_set_once(log->recorder, &session->cwd, json_text(line, "cwd"));
    recorder_time(log->recorder, log->time_ms);
    const char *parent_path = json_text(line, "parentSession");
    if (!parent_path)
        return;
    char *parent = pi_id_of_file(parent_path);
    recorder_set(log->recorder, &session->forked_from, parent);
    free(parent);
    reading_keep_number(log->reading, "forked_ms", (double)log->time_ms);
}

/* A fork copies entries with their times. Their ids are too short to compare between files. */
static bool is_inherited(const struct pi_log *log)
{
    return log->time_ms && log->time_ms < json_int(log->reading->state, "forked_ms", 0);
}

static void count_usage(struct pi_log *log, const cJSON *holder, int flags)
{
    const cJSON *tokens = json_object(holder, "usage");
    struct usage usage = {
        .time_ms = log->time_ms,
        .model = text_or(json_text(holder, "model"), json_text(log->reading->state, "model")),
        .cache_read = message_tokens(tokens, "cacheRead"),
        .cache_write = message_tokens(tokens, "cacheWrite"),
        .cache_write_1h = message_tokens(tokens, "cacheWrite1h"),
        .output = message_tokens(tokens, "output"),
        .flags = flags,
    };
    usage.input = message_tokens(tokens, "input") + usage.cache_read + usage.cache_write;
    if (!usage.input && !usage.output)
        return; /* a failed request */
    recorder_usage(log->recorder, NULL, &usage);
    struct session *session = recorder_session(log->recorder);
    buf_truncate(&log->scratch, 0);
    logged_costs_sum(&log->scratch, session->logged_costs,
                     &(struct logged_cost){json_number(tokens, "cost.total", 0), usage});
    recorder_set(log->recorder, &session->logged_costs, log->scratch.data);
}

static void count_spending(struct pi_log *log, const cJSON *line)
{
    const cJSON *message = json_object(line, "message");
    if (json_is(message, "role", "assistant"))
        count_usage(log, message, 0);
    else if (message)
        count_usage(log, message, USAGE_SUBAGENT | USAGE_SUMMED); /* an extension's tool ran a model */
    else if (json_is(line, "type", "compaction") || json_is(line, "type", "branch_summary"))
        count_usage(log, line, USAGE_COMPACTION | USAGE_SUMMED);
    else
        count_usage(log, line, USAGE_SIDE);
}

/* Summaries name no model, so the one in force is remembered. */
static void note_model(struct pi_log *log, const cJSON *line)
{
    const char *model = text_or(json_text(line, "message.model"), json_text(line, "modelId"));
    if (model && !json_is(log->reading->state, "model", model))
        reading_keep_text(log->reading, "model", model);
}

/* For `/skill:NAME words`, Pi logs the skill's whole text with the words after it. */
static void read_prompt(struct pi_log *log, const cJSON *message)
{
    static const char SKILL_END[] = "\n</skill>";
    const char *text = message_text(json_get(message, "content"), &log->scratch);
    const char *skill = text_after(text, "<skill name=\""), *end = skill ? strstr(skill, SKILL_END) : NULL;
    if (!end) {
        recorder_prompt(log->recorder, log->time_ms, text, NULL);
        return;
    }
    struct buf typed = {0};
    buf_printf(&typed, "/skill:%.*s", (int)strcspn(skill, "\"\n"), skill);
    const char *words = text_skip_space(end + strlen(SKILL_END));
    if (*words)
        buf_join(&typed, " ", words);
    recorder_prompt(log->recorder, log->time_ms, buf_text(&typed), NULL);
    buf_release(&typed);
}

static void read_assistant(struct pi_log *log, const cJSON *message)
{
    const cJSON *block, *content = json_get(message, "content");
    recorder_set(log->recorder, &recorder_session(log->recorder)->provider, json_text(message, "provider"));
    recorder_reply(log->recorder, log->time_ms, cJSON_GetStringValue(content));
    cJSON_ArrayForEach (block, content) {
        if (json_is(block, "type", "text"))
            recorder_reply(log->recorder, log->time_ms, json_text(block, "text"));
        else if (json_is(block, "type", "thinking") && !json_true(block, "redacted"))
            recorder_thought(log->recorder, json_text(block, "thinking"));
        else if (json_is(block, "type", "toolCall"))
            pi_read_call(log, block);
    }
    if (json_is(message, "stopReason", "aborted"))
        recorder_outcome(log->recorder, log->time_ms, TURN_ABORTED, NULL);
    else if (json_is(message, "stopReason", "error"))
        recorder_outcome(log->recorder, log->time_ms, TURN_FAILED, json_text(message, "errorMessage"));
    else if (json_is(message, "stopReason", "stop"))
        recorder_outcome(log->recorder, log->time_ms, TURN_DONE, NULL);
}

static void read_message(struct pi_log *log, const cJSON *line)
{
    const cJSON *message = json_object(line, "message");
    const char *role = json_text(message, "role");
    if (text_equal(role, "user"))
        read_prompt(log, message);
    else if (text_equal(role, "assistant"))
        read_assistant(log, message);
    else if (text_equal(role, "toolResult"))
        pi_read_result(log, message);
    else if (text_equal(role, "bashExecution"))
        pi_read_user_command(log, json_text(line, "id"), message);
    else if (!text_is_one_of(role, IGNORED_ROLES))
        reading_unknown_type(log->reading, role);
}

/* Pi ends a summary with the files that were read and changed, each kind in an element. */
static void read_compaction(struct pi_log *log, const char *summary)
{
    const char *files = strstr(summary, "\n<read-files>\n");
    if (!files)
        files = strstr(summary, "\n<modified-files>\n");
    struct buf overview = {0}, changed = {0};
    message_add_trimmed(&overview, summary, files ? (size_t)(files - summary) : strlen(summary));
    message_add_element(&changed, files, "modified-files");
    recorder_checkpoint(log->recorder, &(struct checkpoint){.time_ms = log->time_ms,
                                                            .sections[SECTION_OVERVIEW] = overview.data,
                                                            .sections[SECTION_IMPORTANT_FILES] = changed.data});
    buf_release(&overview);
    buf_release(&changed);
}

static void read_entry(struct pi_log *log, const cJSON *line)
{
    const char *type = json_text(line, "type");
    if (text_equal(type, "message"))
        read_message(log, line);
    else if (text_equal(type, "compaction"))
        read_compaction(log, text_or(json_text(line, "summary"), ""));
    else if (!text_is_one_of(type, IGNORED_TYPES))
        reading_unknown_type(log->reading, type);
}

/* An entry that came after the tree was loaded, or after the last read, must extend the conversation. One that does not
 * has changed which of the earlier entries count. */
static bool extends_conversation(struct pi_log *log, const char *id, const cJSON *line)
{
    const char *last = json_text(log->reading->state, "last");
    bool follows = !last || !json_get(line, "parentId") || json_is(line, "parentId", last);
    reading_keep_text(log->reading, "last", id);
    return follows || map_get(&log->tree.known, hash_text(id), NULL);
}

static void read_line(void *context, const cJSON *line)
{
    struct pi_log *log = context;
    const char *id = json_text(line, "id");
    log->time_ms = json_time(line, "timestamp");
    if (json_is(line, "type", "session")) {
        read_header(log, line);
        return;
    }
    if (!recorder_first_sight(log->recorder, id))
        return;
    if (id && !extends_conversation(log, id, line)) {
        reading_start_over(log->reading);
        return;
    }
    note_model(log, line);
    if (is_inherited(log))
        return;
    if (json_is(line, "type", "session_info"))
        recorder_set(log->recorder, &recorder_session(log->recorder)->name, json_text(line, "name"));
    else if (!id || !map_get(&log->tree.abandoned, hash_text(id), NULL))
        read_entry(log, line);
    else if (json_is(line, "message.role", "user"))
        recorder_note_undone_turn(log->recorder, log->time_ms);
    count_spending(log, line);
}

bool pi_read(struct reading *reading, struct error *err)
{
    const char *path = log_fullest_copy(reading->unit, PI_LOG, err);
    if (!path)
        return false;
    struct pi_log log = {.reading = reading, .recorder = reading->recorder};
    if (!reading->resumed)
        pi_tree_load(&log.tree, path);
    bool ok = reading_log(reading, path, read_line, &log, err);
    pi_tree_release(&log.tree);
    buf_release(&log.scratch);
    return ok;
}
