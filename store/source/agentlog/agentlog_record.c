/* Turns AgentLog's sessions and traces into records. */
#include "store/source/agentlog/agentlog.h"

#include "store/record/git_names.h"
#include "store/source/kit/message.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

struct walk {
    struct reading *reading;
    struct recorder *recorder;
    const struct unit_file *file;
    const cJSON *record;
    const char *owner; /* the session that marks go to; NULL for this one */
    int first_turn;    /* of this record, where a session has several */
    int64_t created_ms, time_ms;
    bool has_replied;
};

static const char *unless_placeholder(const char *text)
{
    static const char *const PLACEHOLDERS[] = {"(pending)",     "(no prompt)", "(no response)",
                                               "Untitled Task", "unknown",     NULL};
    return text_is_blank(text) || text_is_one_of(text, PLACEHOLDERS) ? NULL : text;
}

static int64_t either_spelling(const cJSON *counts, const char *camel, const char *snake)
{
    return message_tokens(counts, json_get(counts, camel) ? camel : snake);
}

/* Agents report cache tokens apart from input. */
void agentlog_record_usage(struct recorder *recorder, const cJSON *counts, const char *model, int64_t time_ms,
                           bool is_total)
{
    struct usage usage = {.time_ms = time_ms,
                          .model = unless_placeholder(model),
                          .requests = either_spelling(counts, "apiCallCount", "api_call_count"),
                          .cache_read = either_spelling(counts, "cacheReadTokens", "cache_read_tokens"),
                          .cache_write = either_spelling(counts, "cacheCreationTokens", "cache_creation_tokens"),
                          .output = either_spelling(counts, "outputTokens", "output_tokens"),
                          .flags = USAGE_REPORTED | (is_total ? USAGE_SUMMED : 0)};
    usage.input = either_spelling(counts, "inputTokens", "input_tokens") + usage.cache_read + usage.cache_write;
    usage.requests = !usage.requests && is_total ? UNKNOWN : usage.requests;
    if (usage.input || usage.output)
        recorder_usage(recorder, NULL, &usage);
}

/* For a record whose entries do not start with the user's words. */
static void ensure_turn(struct walk *walk)
{
    const char *prompt =
        unless_placeholder(text_or(json_text(walk->record, "prompt"), json_text(walk->record, "taskGoal")));
    if (recorder_turn_count(walk->recorder) == walk->first_turn)
        recorder_prompt(walk->recorder, walk->created_ms, prompt, NULL);
}

static void record_entry(struct walk *walk, const cJSON *entry)
{
    const char *role = json_text(entry, "role"), *content = json_text(entry, "content");
    if (text_equal(role, "user")) {
        recorder_prompt(walk->recorder, walk->time_ms, content, NULL);
    } else if (text_equal(role, "assistant")) {
        ensure_turn(walk);
        recorder_thought(walk->recorder, json_text(entry, "reasoning"));
        recorder_reply(walk->recorder, walk->time_ms, content);
        walk->has_replied |= !text_is_blank(content);
    } else if (text_equal(role, "tool") || json_text(entry, "toolName")) {
        ensure_turn(walk);
        agentlog_record_call(walk->recorder, entry, walk->time_ms);
    } else if (role) {
        reading_unknown_type(walk->reading, role);
    }
}

static int turn_of_binding(const struct walk *walk, const cJSON *binding)
{
    int64_t entries = json_int(binding, "transcriptLength", 0);
    if (entries <= 0)
        return recorder_turn_at(walk->recorder, json_time(binding, "committedAt"));
    int prompts = 0;
    const cJSON *entry, *transcript = json_array(walk->record, "transcript");
    cJSON_ArrayForEach (entry, transcript)
        prompts += entries-- > 0 && (entry == transcript->child || json_is(entry, "role", "user"));
    return walk->first_turn + MAX(prompts - 1, 0);
}

/* Takes a row of commit_bindings, a git hook's span, or an export's line, which has only the hash. */
static void record_binding(struct walk *walk, const cJSON *binding)
{
    const char *hash = json_text(binding, "commitHash");
    if (text_is_blank(hash) || !recorder_first_sight(walk->recorder, hash))
        return;
    if (!git_is_commit_hash(hash)) {
        reading_problem(walk->reading, walk->file->path, 0, "a commit of %s has no valid hash",
                        walk->reading->unit->id);
        return;
    }
    int64_t time_ms = json_time(binding, "committedAt");
    const cJSON *files = json_array(binding, "changedFiles");
    struct buf detail = {0};
    json_begin_object(&detail, NULL);
    json_put_text(&detail, "message", json_text(binding, "message"));
    json_put_time(&detail, "committed_at", time_ms);
    json_put_text(&detail, "author_name", text_or(json_text(binding, "authorName"), json_text(binding, "author")));
    json_put_text(&detail, "author_email", json_text(binding, "authorEmail"));
    if (files)
        json_put_value(&detail, "changed_files", files, SIZE_MAX);
    json_end_object(&detail);
    recorder_mark(walk->recorder, &(struct mark){walk->owner, MARK_BOUND, hash, detail.data, time_ms});
    /* AgentLog binds whatever session was open, so this one need not have made the commit. */
    if (!walk->owner)
        recorder_ref(walk->recorder,
                     &(struct ref){REF_COMMIT, hash, NULL, turn_of_binding(walk, binding), time_ms, .made = false});
    buf_release(&detail);
}

static void record_marks(struct walk *walk)
{
    const char *note = json_text(walk->record, "note");
    const cJSON *item, *tags = json_array(walk->record, "tags"), *bindings = json_array(walk->record, "bindings");
    const cJSON *spans = json_array(walk->record, "spans");
    cJSON_ArrayForEach (item, tags)
        if (!text_is_blank(cJSON_GetStringValue(item)))
            recorder_mark(walk->recorder,
                          &(struct mark){walk->owner, MARK_TAG, item->valuestring, NULL, walk->created_ms});
    if (!text_is_blank(note))
        recorder_mark(walk->recorder, &(struct mark){walk->owner, MARK_NOTE, note, NULL, walk->created_ms});
    cJSON_ArrayForEach (item, bindings)
        record_binding(walk, item);
    cJSON_ArrayForEach (item, spans)
        record_binding(walk, json_get(item, "payload"));
    record_binding(walk, walk->record);
}

/* Without a transcript, the column for its rendering holds the model's reasoning. */
static const char *loose_reasoning(const cJSON *record)
{
    const char *summary = text_or(json_text(record, "reasoningSummary"), json_text(record, "reasoning"));
    return text_or(summary, json_text(record, "formattedTranscript"));
}

static void record_session(struct walk *walk)
{
    const cJSON *entry, *record = walk->record, *transcript = json_array(record, "transcript");
    cJSON_ArrayForEach (entry, transcript) {
        int64_t time_ms = json_time(entry, "timestamp");
        walk->time_ms = time_ms ? time_ms : walk->time_ms;
        record_entry(walk, entry);
    }
    const char *response = unless_placeholder(json_text(record, "response"));
    if (response || unless_placeholder(json_text(record, "prompt")))
        ensure_turn(walk);
    if (!cJSON_GetArraySize(transcript)) {
        int64_t duration_ms = json_int(record, "durationMs", 0);
        walk->time_ms += walk->time_ms && duration_ms > 0 && duration_ms < 7 * DAY_MS ? duration_ms : 0;
        recorder_thought(walk->recorder, loose_reasoning(record));
    }
    if (!walk->has_replied)
        recorder_reply(walk->recorder, walk->time_ms, response);
    agentlog_record_usage(walk->recorder, json_object(record, "tokenUsage"), json_text(record, "model"), walk->time_ms,
                          true);
    /* The git hook makes one of these for a commit that it finds no session for. */
    recorder_session(walk->recorder)->unlisted = json_is(record, "model", "git-hook-fallback");
}

static void report_bad_json(struct walk *walk, const cJSON *holder, const char *key)
{
    if (json_text(holder, key))
        reading_problem(walk->reading, walk->file->path, 0, "%s of %s is not valid JSON", key,
                        text_or(json_text(walk->record, "id"), ""));
}

static void record_trace(struct walk *walk, const cJSON *spans)
{
    struct session *session = recorder_session(walk->recorder);
    const cJSON *span, *last_total = NULL;
    const char *model = NULL;
    cJSON_ArrayForEach (span, spans) {
        const cJSON *payload = json_object(span, "payload"), *counts = json_object(payload, "tokenUsage");
        report_bad_json(walk, span, "payload");
        recorder_set(walk->recorder, &session->branch, json_text(payload, "branch"));
        recorder_work_in(walk->recorder, json_text(payload, "cwd"));
        if (json_is(payload, "source", "git-hook"))
            continue;
        walk->time_ms = json_time(span, "createdAt");
        model = text_or(json_text(payload, "model"), model);
        recorder_set(walk->recorder, &session->agent_name, unless_placeholder(json_text(payload, "source")));
        recorder_set(walk->recorder, &session->client, json_text(payload, "source"));
        recorder_set(walk->recorder, &session->model, model);
        record_entry(walk, payload);
        if (json_is(span, "actorType", "error")) {
            ensure_turn(walk);
            recorder_outcome(walk->recorder, walk->time_ms, TURN_FAILED, json_text(payload, "errorType"));
        }
        /* In camel case it is one message's, and in snake case a running total. */
        if (json_get(counts, "inputTokens") || json_get(counts, "outputTokens"))
            agentlog_record_usage(walk->recorder, counts, model, walk->time_ms, false);
        else if (counts)
            last_total = span;
    }
    if (unless_placeholder(json_text(walk->record, "taskGoal")))
        ensure_turn(walk);
    agentlog_record_usage(walk->recorder, json_get(last_total, "payload.tokenUsage"),
                          text_or(json_text(last_total, "payload.model"), model), json_time(last_total, "createdAt"),
                          true);
    recorder_set(walk->recorder, &session->forked_from, json_text(walk->record, "parentTraceId"));
}

static void record_conversation(struct walk *walk)
{
    static const char *const JSON_KEYS[] = {"transcript", "affectedFiles", "tags", "tokenUsage"};
    const cJSON *record = walk->record;
    struct session *session = recorder_session(walk->recorder);
    for (size_t i = 0; i < COUNT_OF(JSON_KEYS); i++)
        report_bad_json(walk, record, JSON_KEYS[i]);
    recorder_time(walk->recorder, walk->created_ms);
    recorder_set_once(walk->recorder, &session->cwd, json_text(record, "workspacePath"));
    recorder_set_once(walk->recorder, &session->git_root, json_text(record, "gitRepoRoot"));
    recorder_set(walk->recorder, &session->provider, unless_placeholder(json_text(record, "provider")));
    recorder_set(walk->recorder, &session->agent_name, unless_placeholder(json_text(record, "source")));
    recorder_set(walk->recorder, &session->client, json_text(record, "source"));
    recorder_set(walk->recorder, &session->model, json_text(record, "model"));
    if (json_array(record, "spans"))
        record_trace(walk, json_array(record, "spans"));
    else
        record_session(walk);
    agentlog_record_affected_files(walk->recorder, json_array(record, "affectedFiles"), walk->time_ms);
}

static bool read_record(struct reading *reading, const struct unit_file *file, struct error *err)
{
    cJSON *place = json_parse(file->text, NULL), *record = agentlog_load(file->path, place, err);
    bool loaded = record != NULL;
    int64_t created_ms = json_time(record, "createdAt");
    struct walk walk = {reading,
                        reading->recorder,
                        file,
                        record,
                        .first_turn = recorder_turn_count(reading->recorder),
                        .created_ms = created_ms,
                        .time_ms = created_ms};
    if (file->role == AGENTLOG_DUPLICATE) {
        reading->marks_only = true;
        walk.owner = json_text(place, "claude");
    } else if (loaded) {
        record_conversation(&walk);
    }
    record_marks(&walk);
    cJSON_Delete(record);
    cJSON_Delete(place);
    return loaded;
}

bool agentlog_read(struct reading *reading, struct error *err)
{
    LIST_EACH (const struct unit_file, file, reading->unit->files)
        if (!read_record(reading, file, err))
            return false;
    return true;
}
