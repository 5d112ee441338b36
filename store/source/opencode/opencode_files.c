/* The store before 1.2: storage/session/PROJECT/ID.json, message/SESSION/ID.json and part/MESSAGE/ID.json. */
#include "store/source/opencode/opencode.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_FILES_STAMPED = 1000,
    TYPICAL_SESSION_BYTES = 64 * 1024
};

/* The name without .json, or NULL for a file of another kind. */
static const char *id_of_file(struct arena *arena, const char *name)
{
    if (*name == '.' || !text_ends_with(name, ".json"))
        return NULL;
    return arena_strndup(arena, name, strlen(name) - strlen(".json"));
}

struct session_file {
    const char *id, *path, *message_folder;
    uint64_t stamp;
    int64_t time_ms;
};

struct storage_survey {
    struct discovery *discovery;
    const char *storage;
    LIST(struct session_file) sessions;
    int stamped; /* files of messages and parts */
};

static bool stamp_file(struct session_file *session, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    session->stamp = hash_mix(session->stamp, file_stamp(&status));
    session->time_ms = MAX(session->time_ms, file_modified_ms(&status));
    return true;
}

static void survey_project(struct storage_survey *survey, const char *folder)
{
    struct discovery *discovery = survey->discovery;
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names) {
        struct session_file session = {.id = id_of_file(&discovery->arena, *name)};
        if (!session.id || discovery_find_own(discovery, session.id))
            continue;
        session.path = discovery_path(discovery, folder, *name);
        session.message_folder = arena_printf(&discovery->arena, "%s/message/%s", survey->storage, session.id);
        if (!stamp_file(&session, session.path))
            continue;
        stamp_file(&session, session.message_folder);
        LIST_ADD(survey->sessions, session);
    }
    LIST_RELEASE(names);
}

static void stamp_parts(struct storage_survey *survey, struct session_file *session, const char *message_id)
{
    struct arena scratch = {0};
    struct strings names = {0};
    const char *folder = arena_printf(&scratch, "%s/part/%s", survey->storage, message_id);
    folder_list(folder, &scratch, &names, NULL);
    LIST_EACH (const char *const, name, names)
        stamp_file(session, arena_printf(&scratch, "%s/%s", folder, *name));
    survey->stamped += (int)names.count;
    LIST_RELEASE(names);
    arena_release(&scratch);
}

static void stamp_messages(struct storage_survey *survey, struct session_file *session)
{
    struct discovery *discovery = survey->discovery;
    struct strings names = {0};
    survey->stamped++;
    discovery_list(discovery, session->message_folder, &names);
    for (size_t i = names.count; i-- > 0 && survey->stamped++ < MOST_FILES_STAMPED;) {
        const char *id = id_of_file(&discovery->arena, names.items[i]);
        if (id && stamp_file(session, discovery_path(discovery, session->message_folder, names.items[i])))
            stamp_parts(survey, session, id);
    }
    LIST_RELEASE(names);
}

static int by_newest(const void *a, const void *b)
{
    const struct session_file *x = a, *y = b;
    return x->time_ms != y->time_ms ? COMPARE(y->time_ms, x->time_ms) : strcmp(x->path, y->path);
}

/* A store can hold a million files, too many to look at on every refresh. A session's own file and the folder of its
 * messages tell of every new or deleted message. What they miss is a file that is rewritten in place while a reply
 * streams, and that is one of the newest: so those are stamped one by one, up to a fixed number. */
void opencode_discover_files(struct discovery *discovery, const char *storage, const char *client)
{
    struct storage_survey survey = {.discovery = discovery, .storage = storage};
    const char *sessions = discovery_path(discovery, storage, "session");
    struct strings projects = {0};
    discovery_list(discovery, sessions, &projects);
    LIST_EACH (const char *const, project, projects)
        if (**project != '.')
            survey_project(&survey, discovery_path(discovery, sessions, *project));
    LIST_SORT(survey.sessions, by_newest);
    LIST_EACH (struct session_file, session, survey.sessions) {
        if (discovery_find_own(discovery, session->id))
            continue; /* it was moved to another project, and this is the older copy */
        if (survey.stamped < MOST_FILES_STAMPED)
            stamp_messages(&survey, session);
        struct unit_file file = {session->path, OPENCODE_SESSION_FILE, session->stamp, TYPICAL_SESSION_BYTES, client};
        discovery_add(discovery, session->id, &file, session->time_ms);
    }
    LIST_RELEASE(survey.sessions);
    LIST_RELEASE(projects);
}

/* NULL, and reported, if it is broken. It may be half written, and no stamp need tell when it is whole. */
static cJSON *parse_file(struct opencode_walk *walk, const char *path)
{
    struct error cause = {.message = "not a JSON object"};
    cJSON *object = json_parse_file(path, &cause);
    if (cJSON_IsObject(object))
        return object;
    cJSON_Delete(object);
    if (cause.kind != ERROR_MISSING)
        reading_try_again(walk->reading, path, &cause);
    return NULL;
}

/* Adds the ids in the folder. They sort by time. */
static void list_ids(struct opencode_walk *walk, const char *folder, struct arena *arena, struct strings *ids)
{
    struct strings names = {0};
    struct error cause;
    if (!folder_list(folder, arena, &names, &cause) && cause.kind != ERROR_MISSING)
        reading_try_again(walk->reading, folder, &cause);
    LIST_EACH (const char *const, name, names) {
        const char *id = id_of_file(arena, *name);
        if (id)
            LIST_ADD(*ids, id);
    }
    LIST_RELEASE(names);
}

static void take_parts(struct opencode_walk *walk, const char *storage, const char *message_id)
{
    struct arena arena = {0};
    struct strings ids = {0};
    const char *folder = arena_printf(&arena, "%s/part/%s", storage, message_id);
    list_ids(walk, folder, &arena, &ids);
    LIST_EACH (const char *const, id, ids) {
        cJSON *part = parse_file(walk, arena_printf(&arena, "%s/%s.json", folder, *id));
        if (part)
            opencode_take_part(walk, part);
        cJSON_Delete(part);
    }
    LIST_RELEASE(ids);
    arena_release(&arena);
}

static void take_session(struct opencode_walk *walk, const char *path)
{
    cJSON *session = parse_file(walk, path);
    opencode_take_session(walk, &(struct opencode_session){
                                    .parent_id = json_text(session, "parentID"),
                                    .directory = json_text(session, "directory"),
                                    .title = json_text(session, "title"),
                                    .version = text_or(json_text(session, "version"), "0"),
                                    .revert = json_object(session, "revert"),
                                    .created_ms = json_time(session, "time.created"),
                                });
    cJSON_Delete(session);
}

bool opencode_read_files(struct opencode_walk *walk, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_from_errno(err, "read", path);
    take_session(walk, path);

    struct arena arena = {0};
    struct strings ids = {0};
    const char *storage = arena_adopt(&arena, path_resolve(path, "../../.."));
    const char *folder = arena_printf(&arena, "%s/message/%s", storage, walk->reading->unit->id);
    list_ids(walk, folder, &arena, &ids);
    for (size_t i = 0; i < ids.count && !reading_is_cancelled(walk->reading); i++) {
        cJSON *message = parse_file(walk, arena_printf(&arena, "%s/%s.json", folder, ids.items[i]));
        if (message && opencode_begin_message(walk, ids.items[i], message)) {
            take_parts(walk, storage, ids.items[i]);
            opencode_end_message(walk);
        }
        cJSON_Delete(message);
    }
    LIST_RELEASE(ids);
    arena_release(&arena);
    return !reading_is_cancelled(walk->reading) || error_set(err, ERROR_CANCELLED, "cancelled");
}
