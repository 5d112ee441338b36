#include "store/archive/copies.h"

#include "store/archive/archive_name.h"
#include "store/archive/folder.h"
#include "store/archive/sync_folder.h"
#include "store/record/namesake.h"
#include "store/source/exported.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MARKS_UNIT "marks of the device "

bool archive_has(const struct settings *settings, const char *id)
{
    return archive_stamp(settings, id) != 0;
}

void archive_discover_earlier_part(struct discovery *discovery, const char *id)
{
    const char *path = arena_adopt(&discovery->arena, archive_path(discovery->settings->earlier_folder, id));
    struct stat status;
    if (stat(path, &status) == 0)
        discovery_attach(discovery, id, &(struct unit_file){path, ROLE_EARLIER_PART, file_stamp(&status), 0, NULL});
}

static void add_device_file(struct discovery *discovery, const char *id, enum copy_role role, const char *path,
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
    if (!discovery_add_file(discovery, id, ROLE_ARCHIVE, path) || !colon)
        return;
    const struct unit *parent = discovery_find(discovery, arena_strndup(&discovery->arena, id, (size_t)(colon - id)));
    if (parent && !parent->source->holds_copies)
        discovery_attach(discovery, parent->id, &(struct unit_file){.path = path, .role = ROLE_ARCHIVED_SUBAGENT});
}

/* The source that the file's first line names. Only that line is read. */
static const char *source_of_file(struct discovery *discovery, const char *path)
{
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, NULL);
    if (!file)
        return NULL;
    struct jsonl_record first = {0};
    const char *source =
        jsonl_next(file, &first) ? arena_strdup(&discovery->arena, json_text(first.value, "source")) : NULL;
    jsonl_close(file, NULL);
    return source;
}

/* When the log of the session that had an id is deleted, its namesake must not take the id from the archived copy.
 * The archive tells of such a pair by holding the namesake too, or else by having a file for a session whose agent it
 * does not keep. */
static void keep_namesakes_apart(struct discovery *discovery, const char *id, const char *folder, const char *name)
{
    const char *own = client_id(id);
    const struct unit *live = discovery_find(discovery, own);
    if (!live || live->source->holds_copies)
        return;
    const char *source = source_name(live->source);
    if (own != id) {
        discovery_keep_namesake(discovery, id);
    } else if (!archive_wants(discovery->settings, source)) {
        int archived = agent_index(source_of_file(discovery, discovery_path(discovery, folder, name)));
        if (archived >= 0 && archived < agent_index(source))
            discovery_give_way(discovery, id);
    }
}

/* `device` is NULL for the archive. */
static void discover_sessions(struct discovery *discovery, const char *folder, const char *device)
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    for (size_t i = 0; !device && i < names.count; i++) {
        char *id = archive_id(names.items[i]);
        if (id)
            keep_namesakes_apart(discovery, id, folder, names.items[i]);
        free(id);
    }
    for (size_t i = 0; i < names.count; i++) {
        char *id = archive_id(names.items[i]);
        const char *path = id && is_wanted(discovery, id) ? discovery_path(discovery, folder, names.items[i]) : NULL;
        if (path && device)
            add_device_file(discovery, id, ROLE_DEVICE_SESSION, path, device);
        else if (path)
            add_archived(discovery, id, path);
        else if (!device && text_starts_with(names.items[i], UNFINISHED_PREFIX))
            unlink(discovery_path(discovery, folder, names.items[i])); /* left by a refresh that was stopped */
        free(id);
    }
    LIST_RELEASE(names);
}

/* One stands for its session if nothing else is left of that. */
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
            archive_discover_earlier_part(discovery, id);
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

void archive_discover(struct discovery *discovery)
{
    discovery->source = &exported_source;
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
