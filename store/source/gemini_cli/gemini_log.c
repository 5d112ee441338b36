/* Reads a Gemini CLI log, and tells the conversation from the client's copies of it.
 *
 * The log is the client's working memory: a compaction writes the latest turns again under new ids, and then a $patch
 * that removes all earlier ones. Patches are never applied, so nothing is erased. A new message is followed by a $set
 * of the time, and a copy is not, so a message that could be either waits for the next such line. */
#include "store/source/gemini_cli/gemini_cli.h"

#include "store/source/kit/recorder_gaps.h"
#include "store/util/path.h"
#include "store/util/text.h"

enum {
    MOST_UNDECIDED = 1000
};

/* Only the model's own messages name it. */
static bool is_from_model(const cJSON *message)
{
    return json_text(message, "model") || json_object(message, "tokens") || json_array(message, "toolCalls");
}

static void decide(struct gemini_log *log, bool are_copies)
{
    const cJSON *message;
    cJSON_ArrayForEach (message, log->undecided) {
        if (are_copies && !gemini_is_summary(message))
            gemini_skip_copy(log, message);
        else
            gemini_read_message(log, message);
    }
    cJSON_Delete(log->undecided);
    log->undecided = NULL;
}

static void read_message_line(struct gemini_log *log, const cJSON *message)
{
    if (gemini_is_only_results(message))
        return;
    if (is_from_model(message) || cJSON_GetArraySize(log->undecided) == MOST_UNDECIDED) {
        decide(log, false);
        gemini_read_message(log, message);
        return;
    }
    if (!log->undecided)
        log->undecided = cJSON_CreateArray();
    cJSON_AddItemToArray(log->undecided, cJSON_Duplicate(message, true));
}

/* A whole list, merged by id. After a summary come copies, up to the next prompt that the model answered. */
static void read_message_list(struct gemini_log *log, const cJSON *messages)
{
    const cJSON *message;
    cJSON_ArrayForEach (message, messages)
        gemini_look_for_folder(log, message);
    bool among_copies = false;
    cJSON_ArrayForEach (message, messages) {
        among_copies = among_copies && !is_from_model(message) && !is_from_model(message->next);
        if (among_copies)
            gemini_skip_copy(log, message);
        else
            gemini_read_message(log, message);
        among_copies |= gemini_is_summary(message);
    }
}

/* Before a subagent's file said what it was, it is told by beginning while the conversation had yet to go on. */
static bool begins_subagent(struct gemini_log *log, const cJSON *header)
{
    int64_t start_ms = json_time(header, "startTime");
    return json_is(header, "kind", "subagent") || (start_ms && start_ms < recorder_session(log->recorder)->updated_ms);
}

static void read_header(struct gemini_log *log, const cJSON *header)
{
    struct session *session = recorder_session(log->recorder);
    log->in_subagent |= log->in_later_file && begins_subagent(log, header);
    if (log->in_subagent) {
        read_message_list(log, json_array(header, "messages"));
        return;
    }
    if (json_text(header, "projectHash"))
        reading_keep_text(log->reading, "project_hash", json_text(header, "projectHash"));
    if (json_is(header, "kind", "subagent") && !session->parent_id)
        session->unlisted = true; /* an older version, which does not say whose */
    recorder_time(log->recorder, json_time(header, "startTime"));
    read_message_list(log, json_array(header, "messages"));
    const char *summary = json_text(header, "summary");
    if (session->parent_id || session->unlisted)
        recorder_reply(log->recorder, session->updated_ms, summary); /* a subagent's result */
    else
        recorder_set(log->recorder, &session->generated_title, summary);
}

/* The last read ended before the line that decides, and took the messages as new. */
static bool was_decided_wrongly(struct gemini_log *log, const cJSON *line)
{
    if (!json_get(log->reading->state, "decided_early") || (json_get(line, "type") && !is_from_model(line)))
        return false;
    reading_keep_text(log->reading, "decided_early", NULL);
    return json_get(line, "$patch") != NULL;
}

static void read_line(void *context, const cJSON *line)
{
    struct gemini_log *log = context;
    if (was_decided_wrongly(log, line)) {
        reading_start_over(log->reading);
        return;
    }
    if (json_get(line, "type")) {
        read_message_line(log, line);
        return;
    }
    decide(log, json_get(line, "$patch") != NULL);
    if (json_object(line, "$set"))
        read_header(log, json_object(line, "$set"));
    else if (json_text(line, "$rewindTo"))
        recorder_rewind_to(log->recorder, json_text(line, "$rewindTo"));
    else if (json_get(line, "sessionId"))
        read_header(log, line);
    else if (!json_get(line, "$patch"))
        reading_unknown_type(log->reading, line->child ? line->child->string : NULL);
}

/* A subagent's log is in a folder that is named after its parent. */
static void note_parent(struct gemini_log *log, const char *path)
{
    char *folder = path_folder(path);
    if (!text_equal(path_name(folder), "chats"))
        recorder_set(log->recorder, &recorder_session(log->recorder)->parent_id, path_name(folder));
    free(folder);
}

/* Only a session's one file can be read on from where it stopped. */
static bool read_log(struct gemini_log *log, const char *path, bool is_only_file, struct error *err)
{
    bool ok = is_only_file ? reading_log(log->reading, path, read_line, log, err)
                           : reading_file(log->reading, path, read_line, log, err);
    if (!ok)
        return false;
    if (log->undecided)
        reading_keep_number(log->reading, "decided_early", 1);
    decide(log, false);
    return true;
}

static bool read_document(struct gemini_log *log, const char *path, struct error *err)
{
    cJSON *document = json_parse_file(path, err);
    if (!document)
        return false;
    read_header(log, document);
    cJSON_Delete(document);
    return true;
}

static bool read_files(struct gemini_log *log, const struct gemini_files *files, struct error *err)
{
    if (!files->count)
        return error_set(err, ERROR_MISSING, "session %s has no log", log->reading->unit->id);
    bool is_one_log = files->count == 1 && files->items[0].role == GEMINI_LOG;
    if (log->reading->resumed && !is_one_log)
        return reading_start_over(log->reading);
    gemini_read_project_root(log);
    note_parent(log, files->items[0].path);
    LIST_EACH (const struct unit_file, file, *files) {
        log->in_later_file = file != files->items;
        log->in_subagent = false;
        bool ok =
            file->role == GEMINI_LOG ? read_log(log, file->path, is_one_log, err) : read_document(log, file->path, err);
        if (!ok)
            return false;
    }
    return true;
}

bool gemini_read(struct reading *reading, struct error *err)
{
    struct gemini_files files = {0};
    gemini_list_files(reading->unit, &files);
    struct gemini_log log = {.reading = reading, .recorder = reading->recorder};
    bool ok = read_files(&log, &files, err);
    cJSON_Delete(log.undecided);
    buf_release(&log.scratch);
    LIST_RELEASE(files);
    return ok;
}
