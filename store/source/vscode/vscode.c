#include "store/source/vscode/vscode.h"

#include "store/source/kit/copilot/copilot_events.h"
#include "store/source/kit/copilot/copilot_store.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

enum {
    OPENING_CHARACTERS = 40
};
/* The store dates a turn when it writes it, some seconds after the reply ended. */
#define STORE_DELAY_MS (10 * SECOND_MS)

void vscode_note_prompt(struct vscode_merge *merge, int64_t time_ms, const char *prompt)
{
    if (time_ms < merge->known_until_ms && merge->last_opening)
        return;
    free(merge->last_opening);
    merge->last_opening = text_line(prompt, OPENING_CHARACTERS);
    merge->known_until_ms = MAX(merge->known_until_ms, time_ms);
}

bool vscode_is_news(struct vscode_merge *merge, int64_t time_ms, const char *prompt)
{
    char *opening = text_line(prompt, OPENING_CHARACTERS);
    merge->adding |= !merge->last_opening || (merge->known_until_ms && time_ms > merge->known_until_ms &&
                                              !text_equal(opening, merge->last_opening));
    free(opening);
    if (merge->adding)
        vscode_note_prompt(merge, time_ms, prompt);
    return merge->adding;
}

const struct unit_file *vscode_newest_file(const struct unit *unit, enum vscode_role role)
{
    const struct unit_file *newest = NULL;
    struct stat status, newest_status;
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->role == (int)role &&
            (!newest || (stat(file->path, &status) == 0 && stat(newest->path, &newest_status) == 0 &&
                         file_modified_ms(&status) > file_modified_ms(&newest_status))))
            newest = file;
    return newest;
}

/* A damaged file is reported and the others stand in. False if it could not be read at all. */
static bool load_json(struct reading *reading, const struct unit_file *file, cJSON **out, struct error *err)
{
    struct buf bytes = {0};
    struct error cause;
    bool readable = file_read(file->path, JSON_RECORD_LIMIT, &bytes, &cause);
    if (readable && bytes.length && !(*out = json_parse_in_place(bytes.data, bytes.length, &cause)))
        reading_problem(reading, file->path, 0, "%s", cause.message);
    buf_release(&bytes);
    if (!readable && cause.kind == ERROR_LIMIT)
        reading_problem(reading, file->path, 0, "%s", cause.message);
    else if (!readable)
        return error_set(err, cause.kind, "%s", cause.message);
    return true;
}

static bool load_chat(struct vscode_merge *merge, struct vscode_chat *chat, struct error *err)
{
    const struct unit_file *changes = vscode_newest_file(merge->reading->unit, VSCODE_CHAT_CHANGES);
    const struct unit_file *whole = vscode_newest_file(merge->reading->unit, VSCODE_CHAT);
    if (changes && !vscode_replay_changes(merge, changes->path, chat, err))
        return false;
    chat->is_from_changes = changes && (!whole || json_array(chat->object, "requests"));
    if (!whole || chat->is_from_changes)
        return true;
    cJSON_Delete(chat->object);
    chat->object = NULL;
    return load_json(merge->reading, whole, &chat->object, err);
}

static const char *folder_uri(const char *uri)
{
    return text_starts_with(uri, "file://") || text_starts_with(uri, "vscode-remote://") || path_is_absolute(uri)
               ? uri
               : NULL;
}

/* A workspace of several folders is known by where its file lies. */
static void record_workspace_folder(struct reading *reading, const struct unit_file *file)
{
    struct recorder *recorder = reading->recorder;
    cJSON *workspace = NULL;
    struct error cause;
    if (!load_json(reading, file, &workspace, &cause))
        reading_try_again(reading, file->path, &cause);
    const char *several = folder_uri(json_text(workspace, "workspace"));
    char *beside = text_ends_with(several, ".code-workspace") ? path_folder(several) : NULL;
    recorder_set(recorder, &recorder_session(recorder)->cwd,
                 text_or(folder_uri(json_text(workspace, "folder")), beside));
    free(beside);
    cJSON_Delete(workspace);
}

/* A reply's links are relative to the workspace's folder, which tells it for a chat that came without workspace.json.
 * `requests_read` is how many it took to find. */
static const char *base_of_links(const cJSON *chat, int64_t *requests_read)
{
    const cJSON *request, *part, *requests = json_array(chat, "requests");
    int64_t count = 0;
    cJSON_ArrayForEach (request, requests) {
        count++;
        const cJSON *response = json_array(request, "response");
        cJSON_ArrayForEach (part, response)
            if (text_is_one_of(json_text(part, "baseUri.scheme"), NAMES("file", "vscode-remote")) &&
                json_text(part, "baseUri.path")) {
                *requests_read = count;
                return json_text(part, "baseUri.path");
            }
    }
    return NULL;
}

static void record_base_of_links(struct recorder *recorder, struct vscode_chat *chat)
{
    const char *base = base_of_links(chat->object, &chat->first_savepoint);
    if (!text_starts_with(base, "/"))
        return;
    struct buf uri = {0};
    buf_puts(&uri, "file://");
    path_add_encoded(&uri, base, "/");
    recorder_set(recorder, &recorder_session(recorder)->cwd, uri.data);
    buf_release(&uri);
}

static void record_place(struct reading *reading, const struct session *stored, struct vscode_chat *chat)
{
    copilot_record_place(reading->recorder, stored);
    copilot_record_place(reading->recorder,
                         &(struct session){.cwd = folder_uri(json_text(chat->object, "workingDirectory")),
                                           .repository = json_text(chat->object, "repoData.remoteUrl"),
                                           .branch = json_text(chat->object, "repoData.localBranch")});
    const struct unit_file *workspace = vscode_newest_file(reading->unit, VSCODE_WORKSPACE);
    if (workspace && !recorder_session(reading->recorder)->cwd)
        record_workspace_folder(reading, workspace);
    if (!recorder_session(reading->recorder)->cwd)
        record_base_of_links(reading->recorder, chat);
}

static void record_identity(struct reading *reading, const struct session *stored)
{
    /* Earlier builds gave these rows of their own, and named no parent. */
    static const char *const HELPERS[] = {"Explore", "summarizeConversationHistory", "title", "categorization", NULL};
    struct recorder *recorder = reading->recorder;
    struct session *session = recorder_session(recorder);
    const struct unit_file *own_log = unit_file(reading->unit, VSCODE_SUBAGENT_LOG);
    const char *slash = own_log && own_log->text ? strchr(own_log->text, '/') : NULL;
    if (slash) {
        char *parent = xstrndup(own_log->text, (size_t)(slash - own_log->text));
        recorder_set(recorder, &session->parent_id, parent);
        recorder_set(recorder, &session->agent_name, slash + 1);
        free(parent);
    }
    recorder_set(recorder, &session->agent_name, stored->agent_name);
    recorder_set(recorder, &session->agent_description, stored->agent_description);
    recorder_set(recorder, &session->summary, stored->summary);
    bool has_chat = unit_file(reading->unit, VSCODE_CHAT_CHANGES) || unit_file(reading->unit, VSCODE_CHAT);
    session->unlisted =
        !slash && !has_chat &&
        (text_is_one_of(stored->agent_name, HELPERS) || text_contains_folded(stored->agent_name, "subagent"));
}

/* Each file dates a turn its own way. So the archive, which compares after an edit, would take the turn that it had
 * from a side file for a lost one, and join it to the same turn from a better file. */
static void note_superseded(const struct vscode_merge *merge, int64_t time_ms)
{
    if (merge->reading->follows_edit)
        recorder_note_undone_turn(merge->reading->recorder, time_ms);
}

struct transcript {
    struct vscode_merge *merge;
    const char *path;
};

static void take_transcript_event(void *context, const cJSON *event)
{
    const struct transcript *transcript = context;
    struct vscode_merge *merge = transcript->merge;
    int64_t time_ms = json_time(event, "timestamp");
    if (!recorder_first_sight(merge->reading->recorder, json_text(event, "id")))
        return;
    if (copilot_is_prompt(event) && !vscode_is_news(merge, time_ms, json_text(event, "data.content")))
        note_superseded(merge, time_ms);
    if (merge->adding || !merge->last_opening)
        copilot_take_event(merge->reading, transcript->path, event);
    if (merge->adding)
        merge->known_until_ms = MAX(merge->known_until_ms, time_ms);
}

static bool is_log(const struct unit_file *file)
{
    return file->role == VSCODE_DEBUG_LOG || file->role == VSCODE_SUBAGENT_LOG || file->role == VSCODE_ERRAND_LOG;
}

static bool read_logs(struct vscode_merge *merge, struct error *err)
{
    const struct unit *unit = merge->reading->unit;
    const struct unit_file *transcript = vscode_newest_file(unit, VSCODE_TRANSCRIPT);
    if (transcript && !reading_file(merge->reading, transcript->path, take_transcript_event,
                                    &(struct transcript){merge, transcript->path}, err))
        return false;
    LIST_EACH (const struct unit_file, file, unit->files) {
        merge->adding = false;
        if (is_log(file) && !vscode_read_debug_log(merge, file, err))
            return false;
    }
    return true;
}

static void record_store(struct vscode_merge *merge)
{
    const struct history *stored = merge->stored;
    struct recorder *recorder = merge->reading->recorder;
    size_t first = 0;
    for (merge->adding = false; first < stored->turns.count; first++) {
        const struct turn *turn = &stored->turns.items[first];
        if (vscode_is_news(merge, turn->time_ms - STORE_DELAY_MS, turn->prompt))
            break;
        note_superseded(merge, turn->time_ms);
    }
    copilot_store_record(recorder, stored, first);
    /* A reindex sets updated_at to its own time, so that is the last resort. */
    if (!recorder_session(recorder)->updated_ms)
        recorder_time(recorder, stored->session.updated_ms);
    recorder_time(recorder, stored->session.created_ms);
}

static bool record_every_file(struct vscode_merge *merge, struct vscode_chat *chat, struct error *err)
{
    struct reading *reading = merge->reading;
    if (!reading->resumed)
        record_place(reading, &merge->stored->session, chat);
    else if (!recorder_session(reading->recorder)->cwd && base_of_links(chat->object, &chat->first_savepoint))
        return reading_start_over(reading);
    record_identity(reading, &merge->stored->session);
    vscode_record_chat(merge, chat);
    if (!read_logs(merge, err))
        return false;
    record_store(merge);
    vscode_record_chat_usage(merge, chat);
    LIST_EACH (const struct usage, usage, merge->logged.usage)
        recorder_usage(reading->recorder, NULL, usage);
    return true;
}

static bool merge_files(struct reading *reading, const struct history *stored, struct error *err)
{
    if (reading->had_side_problem)
        return reading_start_over(reading);
    struct vscode_merge merge = {reading, stored, .has_log = unit_file(reading->unit, VSCODE_DEBUG_LOG)};
    LIST_EACH (const struct unit_file, file, reading->unit->files)
        merge.has_any_log |= is_log(file);
    struct vscode_chat chat = {.undone = cJSON_CreateArray()};
    if (!chat.undone)
        out_of_memory();
    bool ok = load_chat(&merge, &chat, err);
    if (ok && reading->resumed && !reading->redoes)
        vscode_record_chat(&merge, &chat); /* which has at most a new title */
    else if (ok)
        ok = record_every_file(&merge, &chat, err);
    if (ok && chat.is_from_changes)
        vscode_keep_progress(&merge, &chat);
    history_release(&merge.logged);
    free(merge.last_opening);
    LIST_RELEASE(chat.origins);
    cJSON_Delete(chat.undone);
    cJSON_Delete(chat.object);
    return ok;
}

static bool read_session(struct reading *reading, struct error *err)
{
    const struct unit_file *store = vscode_newest_file(reading->unit, VSCODE_STORE);
    struct history stored = {0};
    struct error cause;
    bool has_sides = !vscode_can_skip_sides(reading);
    if (store && has_sides &&
        !copilot_store_load(store->path, reading->unit->id, STORE_CONVERSATION, &stored, &cause)) {
        if (reading->unit->files.count == 1)
            return error_set(err, cause.kind, "%s", cause.message);
        reading_try_again(reading, store->path, &cause);
        has_sides = false;
    }
    bool was_edited = has_sides && !vscode_sides_only_grew(reading, &stored);
    bool ok = was_edited ? reading_start_over_edited(reading) : merge_files(reading, &stored, err);
    history_release(&stored);
    return ok;
}

const struct source vscode_source = {
    .agent = &vscode_agent,
    .version = 5,
    .resumable_roles = 1U << VSCODE_CHAT_CHANGES | 1U << VSCODE_TRANSCRIPT | 1U << VSCODE_STORE,
    .borrowed_roles = ~(1U << VSCODE_CHAT_CHANGES | 1U << VSCODE_CHAT),
    .discover = vscode_discover,
    .read = read_session,
    .resume = vscode_resume,
};
