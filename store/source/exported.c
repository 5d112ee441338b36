/* Sessions in our own JSONL form: the archive, and other devices' files in the sync folder. */
#include "store/archive/archive_name.h"
#include "store/archive/sync_folder.h"
#include "store/record/history_reader.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/earlier_part.h"
#include "store/source/kit/reading.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MARKS_UNIT "marks of the device "

/* A device's files have its name as their text. */
enum role {
    ROLE_ARCHIVE,
    ROLE_DEVICE_SESSION,
    ROLE_DEVICE_MARKS,
};

static void add_device_file(struct discovery *discovery, const char *id, enum role role, const char *path,
                            const char *device)
{
    struct stat status;
    struct error cause;
    if (sync_stat_file(path, &status, &cause)) {
        struct unit_file file = {path, (int)role, file_stamp(&status), status.st_size, device};
        discovery_add(discovery, id, &file, file_modified_ms(&status));
    } else if (cause.kind != ERROR_MISSING) {
        discovery_problem(discovery, path, "%s", cause.message);
    }
}

/* Several devices may each have a copy, but none stands in for a session that this machine has. */
static bool is_wanted(const struct discovery *discovery, const char *id)
{
    const struct unit *known = discovery_find(discovery, id);
    if (text_starts_with(id, MARKS_UNIT))
        return false;
    return !known || (known->source == discovery->source && known->files.items[0].role == ROLE_DEVICE_SESSION);
}

static void add_archived(struct discovery *discovery, const char *id, const char *path)
{
    const char *colon = strchr(id, ':');
    if (discovery_add_file(discovery, id, ROLE_ARCHIVE, path) && colon)
        discovery_attach(discovery, arena_strndup(&discovery->arena, id, (size_t)(colon - id)),
                         &(struct unit_file){.path = path, .role = ROLE_ARCHIVED_SUBAGENT});
}

/* `device` is NULL for the archive. */
static void discover_sessions(struct discovery *discovery, const char *folder, const char *device)
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *id = archive_id(names.items[i]);
        const char *path = id && is_wanted(discovery, id) ? discovery_path(discovery, folder, names.items[i]) : NULL;
        if (path && device)
            add_device_file(discovery, id, ROLE_DEVICE_SESSION, path, device);
        else if (path)
            add_archived(discovery, id, path);
        free(id);
    }
    LIST_RELEASE(names);
}

/* One stands for its session if nothing else is left of that, as when daybook was killed just after setting it aside.
 */
static void discover_earlier_parts(struct discovery *discovery)
{
    const char *folder = discovery->settings->earlier_folder;
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *id = archive_id(names.items[i]);
        if (id && is_wanted(discovery, id))
            add_archived(discovery, id, discovery_path(discovery, folder, names.items[i]));
        else if (id)
            earlier_part_discover(discovery, id);
        free(id);
    }
    LIST_RELEASE(names);
}

static void discover_device(struct discovery *discovery, const char *target, const char *device)
{
    const char *folder = discovery_path(discovery, target, device);
    const char *sessions = discovery_path(discovery, folder, SYNC_SESSIONS_FOLDER);
    LIST_ADD(discovery->folders, folder);
    const char *marks_id = arena_printf(&discovery->arena, MARKS_UNIT "%s", device);
    add_device_file(discovery, marks_id, ROLE_DEVICE_MARKS, discovery_path(discovery, folder, SYNC_MARKS_FILE), device);
    if (sync_is_folder(sessions))
        discover_sessions(discovery, sessions, device);
    else if (file_exists(sessions))
        discovery_problem(discovery, sessions, "not a folder; links in the sync folder are not followed");
}

/* False if it holds no device, not even this one, as a mount point does while its disk is away. */
static bool discover_devices(struct discovery *discovery, const struct sync_setup *setup)
{
    struct strings names = {0};
    bool found = false;
    if (discovery_root(discovery, setup->target))
        discovery_list(discovery, setup->target, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *folder = discovery_path(discovery, setup->target, name);
        bool is_device = sync_is_device(setup->target, name);
        found |= is_device;
        if (is_device && !text_equal(name, setup->device)) {
            discover_device(discovery, setup->target, name);
        } else if (!is_device && sync_is_device_name(name) && sync_is_folder(folder)) {
            LIST_ADD(discovery->folders, folder); /* its files may still be on their way */
            if (access(folder, X_OK) != 0 && errno != ENOENT)
                LIST_ADD(discovery->unreachable, folder);
        }
    }
    LIST_RELEASE(names);
    return found;
}

static void discover(struct discovery *discovery)
{
    const struct settings *settings = discovery->settings;
    discover_sessions(discovery, settings->archive_folder, NULL);
    discover_earlier_parts(discovery);
    struct sync_setup setup;
    struct error cause;
    if (!sync_setup_load(settings, &discovery->arena, &setup, &cause)) {
        discovery_problem(discovery, settings->data_folder, "%s", cause.message);
    } else if (setup.target && !discover_devices(discovery, &setup)) {
        LIST_ADD(discovery->unreachable, setup.target);
        discovery_problem(discovery, setup.target,
                          "the sync folder is unreachable, so other devices' sessions are as last seen");
    }
}

struct copy {
    struct reading *reading;
    const struct unit_file *file;
    struct history_reader reader;
    bool opened, stopped;
    struct error refusal; /* why the file's first line was not taken */
};

static void take_line(void *context, const cJSON *line)
{
    struct copy *copy = context;
    struct error cause;
    /* Only the archive grows by batches. */
    bool is_beyond = history_reader_is_done(&copy->reader, line) ||
                     (copy->file->role != ROLE_ARCHIVE && copy->opened && json_is(line, "type", "session"));
    if (is_beyond && !copy->stopped)
        reading_problem(copy->reading, NULL, 0, "a second session in the file, which is skipped from here on");
    copy->stopped |= is_beyond;
    if (copy->stopped || history_read_line(&copy->reader, line, &cause))
        copy->opened |= copy->reader.in_batch;
    else if (copy->opened)
        reading_problem(copy->reading, NULL, 0, "%s", cause.message);
    else if (!copy->refusal.kind)
        copy->refusal = cause;
}

/* A device's file that is not whole is refused, which leaves the last whole one in the index. */
static bool check_copy(const struct copy *copy, struct error *err)
{
    const char *path = copy->file->path, *id = copy->reader.history.session.id;
    if (!copy->opened)
        return error_set(err, ERROR_FAILED, "%s: %s", path,
                         copy->refusal.kind == ERROR_LIMIT ? copy->refusal.message : "holds no session of daybook's");
    if (copy->file->role != ROLE_DEVICE_MARKS && !text_equal(id, copy->reading->unit->id))
        return error_set(err, ERROR_FAILED, "%s: holds another session than its name says", path);
    if (copy->reader.in_batch && copy->file->role != ROLE_ARCHIVE)
        return error_set(err, ERROR_FAILED, "%s: cut short, and perhaps still being copied", path);
    return true;
}

static bool read_copy(struct reading *reading, const struct unit_file *file, struct history *out, struct error *err)
{
    struct copy copy = {.reading = reading, .file = file};
    struct stat status;
    bool ok = (file->role == ROLE_ARCHIVE || sync_stat_file(file->path, &status, err)) &&
              reading_file(reading, file->path, take_line, &copy, err) && check_copy(&copy, err);
    history_reader_finish(&copy.reader);
    *out = copy.reader.history;
    out->session.archived = file->role == ROLE_ARCHIVE;
    out->session.device = file->role == ROLE_ARCHIVE ? NULL : file->text;
    if (file->role != ROLE_ARCHIVE)
        LIST_RELEASE(out->claims); /* or it could take messages away from this machine's sessions */
    return ok;
}

static void adopt(struct reading *reading, struct history *history)
{
    reading->marks_only = unit_file(reading->unit, ROLE_DEVICE_MARKS) != NULL;
    if (reading->marks_only) {
        LIST_EACH (const struct mark, mark, history->marks)
            recorder_mark(reading->recorder, mark);
        return;
    }
    recorder_adopt(reading->recorder, history);
}

static bool read_unit(struct reading *reading, struct error *err)
{
    struct history best = {0};
    bool found = false;
    LIST_EACH (const struct unit_file, file, reading->unit->files) {
        struct history history;
        if (read_copy(reading, file, &history, err) && (!found || history_is_fuller(&history, &best))) {
            history_release(&best);
            best = history;
            found = true;
        } else {
            history_release(&history);
        }
    }
    if (found)
        adopt(reading, &best);
    history_release(&best);
    return found;
}

const struct source exported_source = {
    .agent = &own_copies,
    .version = 1,
    .holds_copies = true,
    .discover = discover,
    .read = read_unit,
};
