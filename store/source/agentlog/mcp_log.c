/* Sessions that agents logged through our MCP server, from the journal. An entry is an object:
 *   tool         log_turn or log_intent
 *   time         when it was logged
 *   client       the MCP client's name
 *   cwd, branch  in a session's first entry
 *   arguments    the tool's, which are AgentLog's */
#include "store/source/agentlog/agentlog.h"

#include "store/util/db.h"
#include "store/util/text.h"

static const char LAST_ENTRIES[] =
    "SELECT session_id, id, entry FROM log_entry"
    " WHERE id IN (SELECT max(id) FROM log_entry GROUP BY session_id)";
static const char ENTRIES[] = "SELECT id, entry FROM log_entry WHERE session_id = :id ORDER BY id";
static const char HAS_LOG[] = "SELECT count(*) FROM sqlite_master WHERE name = 'log_entry'";

/* Entries are only ever added, so a session's last one tells whether it has changed. */
static bool list_sessions(struct discovery *discovery, struct container *container, struct error *err)
{
    sqlite3 *db = db_open(container->path, SQLITE_OPEN_READONLY, err);
    int64_t has_log = 0; /* not while another daybook is still creating the journal */
    bool ok = db && db_read_int(db, HAS_LOG, &has_log, err);
    if (ok && has_log) {
        struct stmt last = stmt_prepare(db, LAST_ENTRIES);
        while (stmt_next(&last)) {
            cJSON *entry = json_parse(stmt_text(&last, 2), NULL);
            uint64_t stamp = hash_mix(hash_text(stmt_text(&last, 2)), (uint64_t)stmt_int(&last, 1));
            container_add(discovery, container,
                          &(struct entry){stmt_text(&last, 0), stamp, json_time(entry, "time"), NULL});
            cJSON_Delete(entry);
        }
        ok = stmt_finish(&last, err);
    }
    sqlite3_close(db);
    return ok;
}

static void discover(struct discovery *discovery)
{
    const struct container *journal =
        discovery_container(discovery, discovery->settings->journal_path, "mcp", list_sessions);
    if (!journal)
        return;
    LIST_EACH (const struct entry, entry, journal->entries)
        discovery_add(discovery, entry->key, &(struct unit_file){.path = journal->path, .stamp = entry->stamp},
                      entry->time_ms);
}

struct replay {
    struct recorder *recorder;
    char *model;
    cJSON *total; /* the last token_usage, which replaces those before it */
    int64_t total_ms;
};

static void record_call(struct recorder *recorder, const cJSON *message, int64_t time_ms)
{
    static const char *const NAMES[][2] = {
        {"tool_name", "toolName"}, {"tool_input", "toolInput"}, {"content", "content"}};
    cJSON *entry = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        cJSON_AddItemReferenceToObject(entry, NAMES[i][1], json_get(message, NAMES[i][0]));
    agentlog_record_call(recorder, entry, time_ms);
    cJSON_Delete(entry);
}

/* `task` stands in for the prompt where the agent's words come first. */
static void record_message(struct recorder *recorder, const cJSON *message, const char *task, int64_t time_ms)
{
    const char *content = json_text(message, "content");
    bool by_user = json_is(message, "role", "user");
    if (by_user || !recorder_turn_count(recorder))
        recorder_prompt(recorder, time_ms, by_user ? content : task, NULL);
    recorder_thought(recorder, json_text(message, "reasoning"));
    if (json_is(message, "role", "tool"))
        record_call(recorder, message, time_ms);
    else if (!by_user)
        recorder_reply(recorder, time_ms, content);
}

static void record_intent(struct recorder *recorder, const cJSON *intent, int64_t time_ms)
{
    const char *task = json_text(intent, "task");
    struct session *session = recorder_session(recorder);
    recorder_set(recorder, &session->generated_title, task);
    recorder_set(recorder, &session->summary, task);
    /* After log_turn, a transcript would say it all again. */
    if (!recorder_turn_count(recorder)) {
        int64_t start_ms = MAX(time_ms - json_int(intent, "duration_ms", 0), 0);
        const cJSON *transcript = json_array(intent, "transcript");
        for (const cJSON *message = transcript ? transcript->child : NULL; message; message = message->next) {
            start_ms = json_time(message, "timestamp") ? json_time(message, "timestamp") : start_ms;
            record_message(recorder, message, task, start_ms);
        }
        if (!recorder_turn_count(recorder))
            recorder_prompt(recorder, start_ms, task, NULL);
    }
    agentlog_record_affected_files(recorder, json_array(intent, "affected_files"), time_ms);
    recorder_outcome(recorder, time_ms, TURN_DONE, NULL);
}

static void record_entry(struct replay *replay, const cJSON *entry)
{
    struct recorder *recorder = replay->recorder;
    struct session *session = recorder_session(recorder);
    const cJSON *arguments = json_object(entry, "arguments");
    int64_t time_ms = json_time(entry, "time");
    recorder_set(recorder, &session->agent_name, json_text(entry, "client"));
    recorder_work_in(recorder, json_text(entry, "cwd"));
    recorder_set_once(recorder, &session->branch, json_text(entry, "branch"));
    if (!text_is_blank(json_text(arguments, "model")))
        xreplace(&replay->model, json_text(arguments, "model"));
    if (json_object(arguments, "token_usage") && json_object(arguments, "token_usage")->child) {
        cJSON_Delete(replay->total);
        replay->total = cJSON_Duplicate(json_object(arguments, "token_usage"), true);
        replay->total_ms = time_ms;
    }
    if (json_is(entry, "tool", "log_intent"))
        record_intent(recorder, arguments, time_ms);
    else
        record_message(recorder, arguments, NULL, time_ms);
}

static bool read_session(struct reading *reading, struct error *err)
{
    const char *path = reading->unit->files.items[0].path;
    sqlite3 *db = db_open(path, SQLITE_OPEN_READONLY, err);
    if (!db)
        return false;
    struct replay replay = {.recorder = reading->recorder};
    struct stmt entries = stmt_prepare(db, ENTRIES);
    stmt_bind_text(&entries, ":id", reading->unit->id);
    while (stmt_next(&entries)) {
        cJSON *entry = json_parse(stmt_text(&entries, 1), NULL);
        if (json_object(entry, "arguments"))
            record_entry(&replay, entry);
        else
            reading_problem(reading, path, 0, "logged entry %lld is damaged", (long long)stmt_int(&entries, 0));
        cJSON_Delete(entry);
    }
    bool ok = stmt_finish(&entries, err);
    sqlite3_close(db);
    if (replay.total)
        agentlog_record_usage(replay.recorder, replay.total, replay.model, replay.total_ms, true);
    cJSON_Delete(replay.total);
    recorder_set(replay.recorder, &recorder_session(replay.recorder)->model, replay.model);
    free(replay.model);
    return ok;
}

const struct source mcp_log_source = {
    .agent = &mcp_log_agent,
    .version = 1,
    .discover = discover,
    .read = read_session,
};
