/* Reads a Codex rollout line by line: whose thread it is, and which lines are its own. */
#include "store/source/codex/codex.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

static const char *const FACT_NAMES[FACT_COUNT] = {
    [FACT_IDENTIFIED] = "identified",
    [FACT_IN_NEW_FILE] = "in_new_file",
    [FACT_MAKING_GOAL] = "making_goal",
    [FACT_AFTER_GOAL] = "after_goal",
    [FACT_FORKED] = "forked",
    [FACT_INHERITING] = "inheriting",
    [FACT_DATED_TURNS] = "dated_turns",
    [FACT_FIRST_ORDINAL] = "first_ordinal",
    [FACT_LATEST_MS] = "latest_ms",
    [FACT_REPEATING] = "repeating",
    [FACT_WORKING] = "working",
    [FACT_LAST_SAID] = "last_said",
    [FACT_LAST_SAID_IN_ITEM] = "last_said_in_item",
    [FACT_ANSWERED] = "answered",
    [FACT_REPLIED] = "replied",
    [FACT_SUMMARISING] = "summarising",
    [FACT_FAST] = "fast",
    [FACT_HAS_USAGE_RECORDS] = "has_usage_records",
    [FACT_HAS_TOTAL] = "has_total",
    [FACT_TOTAL_INPUT] = "total_input",
    [FACT_TOTAL_CACHE_READ] = "total_cache_read",
    [FACT_TOTAL_CACHE_WRITE] = "total_cache_write",
    [FACT_TOTAL_OUTPUT] = "total_output",
};

static void read_subagent_meta(struct codex_log *log, const cJSON *meta)
{
    struct session *session = recorder_session(log->recorder);
    const cJSON *spawn = json_get(meta, "source.subagent.thread_spawn");
    /* session_id is the top of the tree, where older versions name only the thread above. */
    const char *parents[] = {json_text(meta, "session_id"), json_text(meta, "parent_thread_id"),
                             json_text(spawn, "parent_thread_id"), json_text(meta, "forked_from_id")};
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (!text_equal(parents[i], session->id))
            recorder_set_once(log->recorder, &session->parent_id, parents[i]);
    session->unlisted = !session->parent_id;
    const char *errand = text_or(json_text(meta, "source.subagent"), json_text(meta, "source.subagent.other"));
    recorder_set(log->recorder, &session->agent_name, text_or(json_text(spawn, "agent_role"), errand));
    recorder_set(log->recorder, &session->agent_description,
                 text_or(json_text(spawn, "agent_path"), json_text(spawn, "agent_nickname")));
    log->facts[FACT_FIRST_ORDINAL] = json_int(meta, "subagent_history_start_ordinal", 0);
}

/* The file after a rewind says how many of the thread's lines still hold. Its running total, like a fork's, starts from
 * what those had spent. */
static void read_rewind(struct codex_log *log, const cJSON *meta)
{
    int64_t end = json_int(meta, "history_base.end_ordinal_exclusive", 0);
    size_t kept = 0;
    while (kept < log->turn_ordinals.count && log->turn_ordinals.items[kept] < end)
        kept++;
    codex_leave_running(log);
    recorder_rewind(log->recorder, (int)kept);
    log->turn_ordinals.count = kept;
    reading_keep_text(log->reading, "command", NULL);
    log->facts[FACT_FORKED] = true;
    log->facts[FACT_HAS_TOTAL] = log->facts[FACT_ANSWERED] = log->facts[FACT_WORKING] = false;
    log->facts[FACT_LAST_SAID] = log->facts[FACT_INHERITING] = 0;
}

static void read_meta(struct codex_log *log, const cJSON *meta)
{
    struct session *session = recorder_session(log->recorder);
    bool follows_rewind = log->facts[FACT_IN_NEW_FILE] && log->facts[FACT_IDENTIFIED];
    log->facts[FACT_IN_NEW_FILE] = false;
    if (follows_rewind) {
        read_rewind(log, meta);
        return;
    }
    if (log->facts[FACT_IDENTIFIED]) {
        /* A replay of another thread's history opens with that thread's. */
        if (!json_is(meta, "id", session->id) && !recorder_turn_count(log->recorder) && !log->facts[FACT_FIRST_ORDINAL])
            log->facts[FACT_FORKED] = log->facts[FACT_INHERITING] = true;
        return;
    }
    log->facts[FACT_IDENTIFIED] = true;
    log->facts[FACT_FORKED] = json_text(meta, "forked_from_id") || json_object(meta, "history_base");
    recorder_time(log->recorder, json_time(meta, "timestamp"));
    recorder_set(log->recorder, &session->cwd, json_text(meta, "cwd"));
    recorder_set(log->recorder, &session->branch, json_text(meta, "git.branch"));
    recorder_set(log->recorder, &session->repository, json_text(meta, "git.repository_url"));
    recorder_set(log->recorder, &session->provider, json_text(meta, "model_provider"));
    if (json_get(meta, "source.subagent") || json_is(meta, "thread_source", "subagent"))
        read_subagent_meta(log, meta);
    else
        recorder_set(log->recorder, &session->forked_from, json_text(meta, "forked_from_id"));
}

/* A block that is appended again has the times that it had before. */
static bool is_repeat(struct codex_log *log, const cJSON *line)
{
    const char *stamp = json_text(line, "timestamp");
    if (!stamp)
        return false;
    const cJSON *ordinal = json_get(line, "ordinal");
    buf_truncate(&log->scratch, 0);
    buf_puts(&log->scratch, stamp);
    if (ordinal)
        buf_printf(&log->scratch, " %lld", (long long)json_int(ordinal, "", 0));
    if (recorder_first_sight(log->recorder, log->scratch.data))
        log->facts[FACT_REPEATING] = false;
    else if (ordinal || log->time_ms < log->facts[FACT_LATEST_MS])
        log->facts[FACT_REPEATING] = true;
    return log->facts[FACT_REPEATING];
}

/* Such ids sort by the time at which they were made. */
static bool is_uuid_v7(const char *id)
{
    return id && strlen(id) == strlen("01a2aca9-63ad-7152-a258-38cc8dc95061") && id[strlen("01a2aca9-63ad-")] == '7';
}

/* A replay has new times, so its turns are known by ids older than the thread's own. Where turns have no such ids, it
 * is the burst of lines before the first pause. */
static bool is_inherited(struct codex_log *log, const cJSON *line, const cJSON *payload)
{
    if (log->facts[FACT_FIRST_ORDINAL])
        return json_int(line, "ordinal", INT64_MAX) < log->facts[FACT_FIRST_ORDINAL];
    if (!log->facts[FACT_FORKED] || recorder_turn_count(log->recorder))
        return false;
    const char *turn = json_text(payload, "turn_id"), *thread = log->reading->unit->id;
    if (is_uuid_v7(turn) && is_uuid_v7(thread)) {
        log->facts[FACT_DATED_TURNS] = true;
        log->facts[FACT_INHERITING] = strncmp(turn, thread, strlen("01a2aca9-63ad")) < 0;
    } else if (!log->facts[FACT_DATED_TURNS] && log->time_ms > log->facts[FACT_LATEST_MS] + SECOND_MS) {
        log->facts[FACT_INHERITING] = false;
    }
    return log->facts[FACT_INHERITING];
}

/* The oldest logs are a heading and then bare response items, without times. */
static void read_bare_line(struct codex_log *log, const cJSON *line)
{
    if (json_get(line, "record_type"))
        return;
    if (!json_get(line, "type") && json_text(line, "id"))
        read_meta(log, line);
    else
        codex_read_response(log, line, false);
    log->time_ms = recorder_session(log->recorder)->created_ms;
}

static void read_own_line(struct codex_log *log, const char *type, const cJSON *payload)
{
    static const char *const IGNORED_TYPES[] = {"world_state", "inter_agent_communication_metadata", NULL};
    if (text_equal(type, "event_msg"))
        codex_read_event(log, payload);
    else if (text_equal(type, "response_item"))
        codex_read_response(log, payload, true);
    else if (text_equal(type, "token_usage_record"))
        codex_read_usage_record(log, payload);
    else if (text_equal(type, "turn_context"))
        codex_read_settings(log, payload);
    else if (text_equal(type, "compacted"))
        codex_read_compaction(log, payload);
    else if (!text_is_one_of(type, IGNORED_TYPES))
        reading_unknown_type(log->reading, type);
}

static void read_line(void *context, const cJSON *line)
{
    static const char *const KNOWN_FIELDS[] = {"timestamp", "ordinal", "type", "payload", "metadata", NULL};
    struct codex_log *log = context;
    const cJSON *payload = json_get(line, "payload");
    if (!payload) {
        read_bare_line(log, line);
        return;
    }
    const char *type = json_text(line, "type");
    log->time_ms = json_time(line, "timestamp");
    if (is_repeat(log, line))
        return;
    reading_unknown_fields(log->reading, line, KNOWN_FIELDS);
    if (text_equal(type, "session_meta"))
        read_meta(log, payload);
    else if (!is_inherited(log, line, payload))
        read_own_line(log, type, payload);
    else if (json_is(payload, "type", "token_count"))
        codex_note_total(log, payload);
    log->facts[FACT_LATEST_MS] = MAX(log->facts[FACT_LATEST_MS], log->time_ms);
}

static void read_earlier_line(void *context, const cJSON *line)
{
    struct codex_log *log = context;
    read_line(log, line);
    size_t turns = (size_t)recorder_turn_count(log->recorder);
    log->turn_ordinals.count = MIN(log->turn_ordinals.count, turns);
    while (log->turn_ordinals.count < turns)
        LIST_ADD(log->turn_ordinals, json_int(line, "ordinal", 0));
}

/* Only the last file grows. The others are read when a read starts from nothing, which a new file brings about. */
static bool read_rollouts(struct codex_log *log, const struct strings *paths, struct error *err)
{
    /* The system's prompt and tools, and a second copy of the history at each compaction. */
    static const char *const UNREAD[] = {"payload.base_instructions", "payload.replacement_history", "payload.state",
                                         "payload.tools", NULL};
    struct reading *reading = log->reading;
    reading->unread = UNREAD;
    if (!paths->count)
        return error_set(err, ERROR_MISSING, "session %s has no log", reading->unit->id);
    if (reading->resumed && log->facts[FACT_IN_NEW_FILE])
        return reading_start_over(reading);
    for (size_t i = 0; !reading->resumed && i + 1 < paths->count; i++) {
        if (!reading_file(reading, paths->items[i], read_earlier_line, log, err))
            return false;
        log->facts[FACT_IN_NEW_FILE] = true;
    }
    return reading_log(reading, *LIST_LAST(*paths), read_line, log, err);
}

bool codex_read(struct reading *reading, struct error *err)
{
    struct strings paths = {0};
    codex_list_rollouts(reading->unit, &paths);
    struct session *session = recorder_session(reading->recorder);
    struct codex_log log = {reading, reading->recorder, .time_ms = session->created_ms};
    for (int fact = 0; fact < FACT_COUNT; fact++)
        log.facts[fact] = json_int(reading->state, FACT_NAMES[fact], 0);
    bool ok = read_rollouts(&log, &paths, err);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        reading_keep_number(reading, FACT_NAMES[fact], (double)log.facts[fact]);
    const struct unit_file *title = unit_file(reading->unit, CODEX_TITLE);
    session->generated_title = NULL;
    recorder_set(log.recorder, &session->generated_title, title ? title->text : NULL);
    LIST_RELEASE(paths);
    LIST_RELEASE(log.turn_ordinals);
    buf_release(&log.text);
    buf_release(&log.scratch);
    return ok;
}
