#include "store/source/kit/discovery.h"

#include "store/record/namesake.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <errno.h>
#include <string.h>

const char *discovery_path(struct discovery *discovery, const char *folder, const char *name)
{
    size_t folder_length = strlen(folder), name_length = strlen(name);
    char *path = arena_alloc(&discovery->arena, folder_length + name_length + 2);
    memcpy(path, folder, folder_length + 1);
    path[folder_length] = '/';
    memcpy(path + folder_length + 1, name, name_length + 1);
    return path;
}

void discovery_problem(struct discovery *discovery, const char *path, const char *format, ...)
{
    struct buf cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    LIST_ADD(discovery->problems,
             (struct discovery_problem){source_name(discovery->source), arena_strdup(&discovery->arena, path),
                                        arena_take(&discovery->arena, &cause)});
}

static void note_unreachable(struct discovery *discovery, const char *path, const char *cause)
{
    discovery_problem(discovery, path, "%s", cause);
    LIST_ADD(discovery->unreachable, arena_strdup(&discovery->arena, path));
}

/* False, and reported, if the path is there for all we know but cannot be looked at. */
static bool check_reach(struct discovery *discovery, const struct path_status *seen)
{
    if (!seen->failure || seen->failure == ENOENT || seen->failure == ENOTDIR)
        return true;
    struct error cause;
    errno = seen->failure;
    error_from_errno(&cause, "read", seen->path);
    note_unreachable(discovery, seen->path, cause.message);
    return false;
}

static bool look_at(struct discovery *discovery, const char *path, struct stat *status, bool *exists)
{
    struct path_status seen = {.path = path};
    stat_one(&seen);
    *status = seen.status;
    *exists = !seen.failure;
    return check_reach(discovery, &seen);
}

static void watch_folder(struct discovery *discovery, const char *folder, size_t length)
{
    const char *last = discovery->folders.count ? *LIST_LAST(discovery->folders) : "";
    if (strncmp(last, folder, length) != 0 || last[length])
        LIST_ADD(discovery->folders, arena_strndup(&discovery->arena, folder, length));
}

void discovery_watch_folder_of(struct discovery *discovery, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash)
        watch_folder(discovery, path, (size_t)(slash - path));
}

bool discovery_list(struct discovery *discovery, const char *folder, struct strings *names)
{
    struct error cause;
    bool listed = folder_list(folder, &discovery->arena, names, &cause);
    if (listed)
        watch_folder(discovery, folder, strlen(folder));
    else if (cause.kind != ERROR_MISSING)
        note_unreachable(discovery, folder, cause.message);
    return listed;
}

bool discovery_root(struct discovery *discovery, const char *path)
{
    struct stat status;
    bool exists, readable = look_at(discovery, path, &status, &exists);
    struct root root = {source_name(discovery->source), arena_strdup(&discovery->arena, path), 0, "not found"};
    root.identity = exists ? hash_mix((uint64_t)status.st_dev, (uint64_t)status.st_ino) | 1 : 0;
    LIST_EACH (const struct root, known, discovery->roots)
        if (known->source == root.source &&
            (text_equal(known->path, path) || (text_equal(known->state, "found") && known->identity == root.identity)))
            return false;
    struct strings names = {0};
    size_t problems = discovery->problems.count;
    bool listed = exists && discovery_list(discovery, path, &names);
    int64_t earlier = 0;
    map_get(&discovery->earlier_roots, hash_text(path), &earlier);
    /* With its disk away, a mount point is another folder, and an empty one. */
    if (listed && !names.count && earlier && (uint64_t)earlier != root.identity)
        listed = false;
    if (!listed) {
        LIST_ADD(discovery->unreachable, root.path);
        root.identity = (uint64_t)earlier;
    }
    root.state = listed ? "found" : !readable || discovery->problems.count > problems ? "unreadable" : "not found";
    LIST_ADD(discovery->roots, root);
    LIST_RELEASE(names);
    return listed;
}

const char *discovery_below_home(struct discovery *discovery, const char *path)
{
    const struct settings *settings = discovery->settings;
    const char *below_data_home = text_after(path, ".local/share/");
    if (!below_data_home)
        return discovery_path(discovery, settings->home, path);
    return discovery_path(discovery, arena_adopt(&discovery->arena, path_folder(settings->data_folder)),
                          below_data_home);
}

void discovery_places(struct discovery *discovery, struct strings *out)
{
    const struct agent *agent = discovery->source->agent;
    const struct settings *settings = discovery->settings;
    size_t first = out->count;
    const char *chosen = agent->home_variable ? text_or(getenv(agent->home_variable), NULL) : NULL;
    if (chosen)
        LIST_ADD(*out, chosen);
    else if (agent->home)
        LIST_ADD(*out, discovery_below_home(discovery, agent->home));
    config_list(settings, "sources", agent->source, &discovery->arena, out);
    for (size_t i = first; i < out->count; i++)
        out->items[i] = settings_expand(settings, out->items[i], &discovery->arena);
}

void discovery_roots(struct discovery *discovery, struct strings *out)
{
    struct strings places = {0};
    discovery_places(discovery, &places);
    LIST_EACH (const char *const, place, places)
        if (discovery_root(discovery, *place))
            LIST_ADD(*out, *place);
    LIST_RELEASE(places);
}

static struct unit *unit_of(const struct discovery *discovery, const char *id)
{
    int64_t index = UNKNOWN;
    map_get(&discovery->unit_by_id, hash_text(id), &index);
    return index == UNKNOWN ? NULL : &discovery->units.items[index];
}

const struct unit *discovery_find(const struct discovery *discovery, const char *id)
{
    return unit_of(discovery, id);
}

/* The id under which this source's session is, or would be, known. A subagent PARENT:AGENT goes with its parent. */
static const char *id_for_source(struct discovery *discovery, const char *id)
{
    const struct source *source = discovery->source;
    if (source->holds_copies || source->agent->logs_in_journal)
        return id;
    const struct unit *holder = unit_of(discovery, id);
    if (!holder && strchr(id, ':'))
        holder = unit_of(discovery, arena_strndup(&discovery->arena, id, strcspn(id, ":")));
    return holder && holder->source != source ? namesake_id(source_name(source), id, &discovery->arena) : id;
}

const struct unit *discovery_find_own(struct discovery *discovery, const char *id)
{
    const struct unit *unit = unit_of(discovery, id_for_source(discovery, text_or(id, "")));
    return unit && unit->source == discovery->source ? unit : NULL;
}

void discovery_give_way(struct discovery *discovery, const char *id)
{
    struct unit *unit = unit_of(discovery, id);
    if (!unit)
        return;
    unit->id = namesake_id(source_name(unit->source), id, &discovery->arena);
    map_put(&discovery->unit_by_id, hash_text(id), UNKNOWN);
    map_put(&discovery->unit_by_id, hash_text(unit->id), unit - discovery->units.items);
}

void discovery_keep_namesake(struct discovery *discovery, const char *id)
{
    const char *own = client_id(id);
    const struct unit *session = own == id || unit_of(discovery, id) ? NULL : unit_of(discovery, own);
    if (!session || !text_equal(id, namesake_id(source_name(session->source), own, &discovery->arena)))
        return;
    LIST_EACH (const struct unit, unit, discovery->units) {
        const char *rest = unit->source == session->source ? text_after(unit->id, own) : NULL;
        if (rest && (!*rest || *rest == ':'))
            discovery_give_way(discovery, unit->id);
    }
}

void discovery_add(struct discovery *discovery, const char *id, const struct unit_file *file, int64_t time_ms)
{
    if (text_is_blank(id) || !text_is_valid(id, strlen(id)))
        return;
    const char *known_as = id_for_source(discovery, id);
    struct unit *unit = unit_of(discovery, known_as);
    if (!unit && known_as != id && discovery->source->borrowed_roles >> file->role & 1)
        return;
    if (!unit) {
        map_put(&discovery->unit_by_id, hash_text(known_as), (int64_t)discovery->units.count);
        LIST_ADD(discovery->units,
                 (struct unit){.id = arena_strdup(&discovery->arena, known_as), .source = discovery->source});
        unit = LIST_LAST(discovery->units);
    }
    if (unit->source != discovery->source)
        return;
    LIST_ADD(unit->files, *file);
    LIST_LAST(unit->files)->text = arena_strdup(&discovery->arena, file->text);
    unit->newest_ms = MAX(unit->newest_ms, time_ms);
}

void discovery_attach(struct discovery *discovery, const char *id, const struct unit_file *file)
{
    struct unit *unit = unit_of(discovery, id);
    if (unit && !unit_file(unit, file->role))
        LIST_ADD(unit->files, *file);
}

bool discovery_add_seen_file(struct discovery *discovery, const char *id, int role, const struct path_status *seen)
{
    const struct stat *status = &seen->status;
    if (!check_reach(discovery, seen) || seen->failure || !S_ISREG(status->st_mode))
        return false;
    struct unit_file file = {arena_strdup(&discovery->arena, seen->path), role, file_stamp(status), status->st_size,
                             NULL};
    discovery_add(discovery, id, &file, file_modified_ms(status));
    return true;
}

bool discovery_add_file(struct discovery *discovery, const char *id, int role, const char *path)
{
    struct path_status seen = {.path = path};
    stat_one(&seen);
    discovery_watch_folder_of(discovery, path);
    return discovery_add_seen_file(discovery, id, role, &seen);
}

void container_add(struct discovery *discovery, struct container *container, const struct entry *entry)
{
    if (entry->key)
        LIST_ADD(container->entries, (struct entry){arena_strdup(&discovery->arena, entry->key), entry->stamp,
                                                    entry->time_ms, arena_strdup(&discovery->arena, entry->text)});
}

void container_warn(struct discovery *discovery, struct container *container, const char *format, ...)
{
    struct buf warning = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&warning, format, args);
    va_end(args);
    container->warning = arena_take(&discovery->arena, &warning);
}

static struct container *remembered_container(struct discovery *discovery, const char *path, const char *kind)
{
    /* One client needs a container for each session, so there may be thousands. */
    struct map *places = &discovery->container_places;
    for (; discovery->containers_placed < discovery->containers.count; discovery->containers_placed++) {
        const struct container *known = discovery->containers.items[discovery->containers_placed];
        map_put(places, hash_mix(hash_text(known->path), hash_text(known->kind)),
                (int64_t)discovery->containers_placed);
    }
    int64_t place;
    if (map_get(places, hash_mix(hash_text(path), hash_text(kind)), &place))
        return discovery->containers.items[place];
    struct container *container = arena_alloc(&discovery->arena, sizeof *container);
    container->path = arena_strdup(&discovery->arena, path);
    container->kind = kind;
    LIST_ADD(discovery->containers, container);
    return container;
}

static void list_container(struct discovery *discovery, struct container *container, uint64_t stamp,
                           container_lister *list)
{
    struct container fresh = {container->path, container->kind, stamp, .used = true, .changed = true};
    struct error cause = {0};
    if (list(discovery, &fresh, &cause)) {
        LIST_RELEASE(container->entries);
        *container = fresh;
        return;
    }
    discovery_problem(discovery, container->path, "%s", cause.message);
    struct map known = {0};
    LIST_EACH (const struct entry, entry, container->entries)
        map_add(&known, hash_text(entry->key));
    LIST_EACH (const struct entry, entry, fresh.entries)
        if (map_add(&known, hash_text(entry->key))) {
            LIST_ADD(container->entries, *entry);
            container->changed = true;
        }
    container->changed |= container->stamp != 0;
    container->stamp = 0;
    container->warning = NULL;
    map_release(&known);
    LIST_RELEASE(fresh.entries);
}

const struct container *discovery_container(struct discovery *discovery, const char *path, const char *kind,
                                            container_lister *list)
{
    struct stat status, log_status;
    bool exists, readable = look_at(discovery, path, &status, &exists);
    discovery_watch_folder_of(discovery, path);
    if (readable && (!exists || !S_ISREG(status.st_mode)))
        return NULL;
    struct container *container = remembered_container(discovery, path, kind);
    if (container->used || !readable) {
        container->used = true;
        return container;
    }
    container->used = true;
    uint64_t stamp = hash_mix(file_stamp(&status), (uint64_t)discovery->source->version);
    /* Not the log's change time: run as root, SQLite resets that file's owner whenever it is opened. */
    if (stat(arena_printf(&discovery->arena, "%s-wal", path), &log_status) == 0)
        stamp = hash_mix(hash_mix(stamp, (uint64_t)log_status.st_size), (uint64_t)file_modified_ms(&log_status));
    if (container->stamp != (stamp | 1))
        list_container(discovery, container, stamp | 1, list);
    if (container->warning)
        discovery_problem(discovery, path, "%s", container->warning);
    return container;
}

void discovery_run(struct discovery *discovery)
{
    for (const struct source *const *source = SOURCES; *source; source++) {
        discovery->source = *source;
        if ((*source)->discover)
            (*source)->discover(discovery);
    }
}

void discovery_release(struct discovery *discovery)
{
    LIST_EACH (struct unit, unit, discovery->units)
        unit_release(unit);
    LIST_EACH (struct container *, container, discovery->containers)
        LIST_RELEASE((*container)->entries);
    LIST_RELEASE(discovery->units);
    LIST_RELEASE(discovery->roots);
    LIST_RELEASE(discovery->containers);
    LIST_RELEASE(discovery->problems);
    LIST_RELEASE(discovery->folders);
    LIST_RELEASE(discovery->unreachable);
    map_release(&discovery->unit_by_id);
    map_release(&discovery->container_places);
    map_release(&discovery->earlier_roots);
    arena_release(&discovery->arena);
}

const char *discovery_unreachable_above(const struct discovery *discovery, const char *path)
{
    LIST_EACH (const char *const, place, discovery->unreachable)
        if (path_below(*place, path))
            return *place;
    return NULL;
}
