#include "store/exchange/sync_device.h"

#include "store/archive/archive_name.h"
#include "store/record/history_jsonl.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_DESCRIPTION = 4096
};

static const char *below(struct arena *arena, const char *folder, const char *name)
{
    return arena_adopt(arena, path_join(folder, name));
}

enum owner {
    OWNER_OTHER,
    OWNER_THIS,
    OWNER_TWIN, /* a machine with a copy of this one's home, or this one before its home was put back from a backup */
};

/* NULL if it cannot be read. */
static cJSON *read_description(const char *folder, struct arena *arena)
{
    const char *path = below(arena, folder, SYNC_DEVICE_FILE);
    struct stat status;
    bool readable =
        sync_is_folder(folder) && sync_stat_file(path, &status, NULL) && status.st_size <= LARGEST_DESCRIPTION;
    return readable ? json_parse_file(path, NULL) : NULL;
}

/* A sync that writes first takes the next serial and a new nonce, in sync.json and then in device.json. So the folder
 * may lag, after a kill or when its carrier puts old files back, but only another machine can take it further. */
static enum owner owner_of(const char *folder, const struct sync_setup *setup, struct arena *arena)
{
    cJSON *description = read_description(folder, arena);
    int64_t serial = json_int(description, "serial", 0);
    bool went_on = serial > setup->serial ||
                   (serial == setup->serial && !text_equal(json_text(description, "nonce"), setup->nonce));
    bool has_token = setup->token && json_is(description, "token", setup->token);
    cJSON_Delete(description);
    if (!has_token)
        return OWNER_OTHER;
    return went_on ? OWNER_TWIN : OWNER_THIS;
}

static bool describe_device(const char *folder, const struct sync_setup *setup, bool taken_over, struct arena *arena,
                            struct error *err)
{
    struct buf json = {0};
    json_begin_object(&json, NULL);
    json_put_int(&json, "daybook", HISTORY_FORMAT_VERSION);
    json_put_text(&json, "token", setup->token);
    json_put_int(&json, "serial", setup->serial);
    json_put_text(&json, "nonce", setup->nonce);
    if (taken_over)
        json_put_bool(&json, "taken_over", true);
    json_end_object(&json);
    buf_putc(&json, '\n');
    bool ok = file_replace(below(arena, folder, SYNC_DEVICE_FILE), json.data, json.length, FILE_SYNCED, err);
    buf_release(&json);
    return ok;
}

static const char *host_name(struct arena *arena)
{
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return arena_strndup(arena, name, MIN(strcspn(name, "."), LONGEST_DEVICE_NAME));
}

/* It only has to differ between devices, and is no secret. */
static const char *new_token(const struct settings *settings, struct arena *arena)
{
    uint64_t token = hash_mix(hash_text(host_name(arena)), hash_text(settings->data_folder));
    token =
        hash_mix(hash_mix(hash_mix(token, (uint64_t)time_now()), (uint64_t)time_monotonic_us()), (uint64_t)getpid());
    return arena_printf(arena, "%016" PRIx64, token);
}

/* Of two devices that want one name at once, mkdir lets one have it. */
static bool claim_folder(const struct sync_setup *before, const struct sync_setup *setup, bool take_over,
                         struct arena *arena, struct error *err)
{
    const char *folder = below(arena, setup->target, setup->device);
    const char *old_folder = before->device ? below(arena, setup->target, before->device) : folder;
    if (owner_of(folder, setup, arena) == OWNER_THIS)
        return true;
    bool is_new = mkdir(folder, 0700) == 0;
    if (is_new) {
        if (owner_of(old_folder, setup, arena) == OWNER_THIS)
            return rename(old_folder, folder) == 0 || error_from_errno(err, "rename", old_folder);
    } else if (errno != EEXIST) {
        return error_from_errno(err, "create", folder);
    } else if (!take_over || !sync_is_folder(folder)) {
        return error_set(err, ERROR_FAILED, "the name '%s' is taken in %s: choose another with --device%s",
                         setup->device, setup->target,
                         sync_is_folder(folder) ? ", or add --force if this machine replaces that one" : "");
    }
    return describe_device(folder, setup, !is_new, arena, err);
}

bool sync_join(const struct settings *settings, const char *target, const char *name, bool take_over,
               struct arena *arena, struct sync_setup *out, struct error *err)
{
    struct sync_setup before;
    struct error cause;
    if (!sync_setup_load(settings, arena, &before, &cause) && cause.kind != ERROR_CORRUPT)
        return error_set(err, cause.kind, "%s", cause.message);
    name = name ? name : before.device ? before.device : host_name(arena);
    if (!sync_is_device_name(name))
        return error_set(err, ERROR_USAGE,
                         "'%s' cannot name a device: give --device up to %d letters, digits, '.', '_' and '-', starting"
                         " with a letter or digit, other than 'local'",
                         name, LONGEST_DEVICE_NAME);
    if (text_is_blank(target) || strstr(target, "://"))
        return error_set(err, ERROR_USAGE, "the target is a folder on this machine, not '%s'", target);
    const char *here = arena_adopt(arena, getcwd(NULL, 0));
    target = arena_adopt(arena, path_resolve(here, settings_expand(settings, target, arena)));
    bool has_twin = before.device && owner_of(below(arena, target, before.device), &before, arena) == OWNER_TWIN;
    *out = before.token && !has_twin ? before : (struct sync_setup){.token = new_token(settings, arena)};
    out->target = target;
    out->device = name;
    /* The token is saved before the folder bears it, so that a kill between the two does not lose the name. */
    return folder_make(out->target, err) && (before.token || sync_turn_off(settings, out, err)) &&
           claim_folder(&before, out, take_over, arena, err) && sync_setup_save(settings, out, err);
}

bool sync_require_setup(const struct settings *settings, struct arena *arena, struct sync_setup *out, struct error *err)
{
    return sync_setup_load(settings, arena, out, err) &&
           (out->target || error_set(err, ERROR_FAILED, "sync is off; `daybook sync init FOLDER` turns it on"));
}

bool sync_turn_off(const struct settings *settings, const struct sync_setup *setup, struct error *err)
{
    struct sync_setup off = *setup;
    off.target = NULL;
    return sync_setup_save(settings, &off, err);
}

static bool list_sent(const char *sessions_folder, struct arena *arena, struct strings *ids, struct error *err)
{
    struct strings names = {0};
    bool ok = !sync_is_folder(sessions_folder) || folder_list(sessions_folder, arena, &names, err);
    for (size_t i = 0; i < names.count; i++) {
        const char *id = arena_adopt(arena, archive_id(names.items[i]));
        if (id)
            LIST_ADD(*ids, id);
    }
    LIST_RELEASE(names);
    return ok;
}

static bool refuse_unreachable(const struct sync_setup *setup, struct error *err)
{
    return error_set(err, ERROR_FAILED, "the sync folder %s is unreachable; nothing was changed", setup->target);
}

bool sync_count_sessions(const struct sync_setup *setup, const char *name, int64_t *out, struct error *err)
{
    if (!file_is_folder(setup->target))
        return refuse_unreachable(setup, err);
    if (!sync_is_device(setup->target, name))
        return error_set(err, ERROR_MISSING, "there is no device '%s' in %s", name, setup->target);
    struct arena arena = {0};
    struct strings ids = {0};
    bool ok = list_sent(below(&arena, below(&arena, setup->target, name), SYNC_SESSIONS_FOLDER), &arena, &ids, err);
    *out = (int64_t)ids.count;
    LIST_RELEASE(ids);
    arena_release(&arena);
    return ok;
}

static bool take_lock(const struct settings *settings, struct sync_device *device, struct error *err)
{
    const char *path = below(&device->arena, settings->data_folder, "sync.lock");
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    device->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return (device->lock >= 0 && fcntl(device->lock, F_SETLKW, &whole) == 0) || error_from_errno(err, "lock", path);
}

bool sync_remove_device(const struct settings *settings, const struct sync_setup *setup, const char *name,
                        struct error *err)
{
    struct sync_device device = {.lock = -1};
    int64_t sessions;
    bool ok = take_lock(settings, &device, err) && sync_count_sessions(setup, name, &sessions, err);
    const char *folder = below(&device.arena, setup->target, name);
    if (ok) {
        /* The sessions first: while device.json is there, a removal that was cut short can be asked for again. */
        folder_remove(below(&device.arena, folder, SYNC_SESSIONS_FOLDER));
        folder_remove(folder);
        ok = !file_exists(folder) || error_set(err, ERROR_FAILED, "cannot remove all of %s", folder);
    }
    sync_device_close(&device);
    return ok && (!text_equal(name, setup->device) || sync_turn_off(settings, setup, err));
}

static bool check_owner(struct sync_device *device, struct error *err)
{
    const struct sync_setup *setup = &device->setup;
    enum owner owner = owner_of(device->folder, setup, &device->arena);
    if (owner == OWNER_OTHER)
        return error_set(err, ERROR_FAILED, "%s is not this device's any more; run `daybook sync init` again",
                         device->folder);
    if (owner == OWNER_TWIN)
        return error_set(err, ERROR_FAILED,
                         "another machine also syncs as '%s', as happens when a home folder is copied; nothing was"
                         " changed. `daybook sync init %s --device NAME` gives this one a name of its own; with --force"
                         " in place of --device it takes this name over",
                         setup->device, setup->target);
    cJSON *description = read_description(device->folder, &device->arena);
    device->has_synced = json_int(description, "serial", 0) > 0;
    device->is_taken_over = json_true(description, "taken_over");
    cJSON_Delete(description);
    return true;
}

bool sync_device_open(const struct settings *settings, struct sync_device *out, struct error *err)
{
    *out = (struct sync_device){.settings = settings, .lock = -1};
    const struct sync_setup *setup = &out->setup;
    /* Read under the lock, since the sync before this one moves the serial on. */
    if (!take_lock(settings, out, err) || !sync_require_setup(settings, &out->arena, &out->setup, err))
        return false;
    out->folder = below(&out->arena, setup->target, setup->device);
    out->sessions_folder = below(&out->arena, out->folder, SYNC_SESSIONS_FOLDER);
    struct stat status;
    if (!file_is_folder(setup->target))
        return refuse_unreachable(setup, err);
    if (lstat(out->sessions_folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return error_set(err, ERROR_FAILED, "%s is not a folder, and links are not followed", out->sessions_folder);
    if (lstat(out->folder, &status) != 0)
        return error_set(err, ERROR_FAILED,
                         "the sync folder %s is unreachable, or '%s' was deleted from it; nothing was changed"
                         " (`daybook sync init` joins it again)",
                         setup->target, setup->device);
    if (!check_owner(out, err))
        return false;
    out->file_mode = 0600 | (status.st_mode & 0044); /* a team opens the folder once, and new files follow */
    return list_sent(out->sessions_folder, &out->arena, &out->sent, err);
}

void sync_device_tidy(struct sync_device *device)
{
    const char *folders[] = {device->folder, device->sessions_folder};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        struct strings names = {0};
        folder_list(folders[i], &device->arena, &names, NULL);
        LIST_EACH (const char *, name, names)
            if (text_starts_with(*name, ".daybook-tmp-"))
                unlink(below(&device->arena, folders[i], *name));
        LIST_RELEASE(names);
    }
}

bool sync_device_holds(const char *path, const struct buf *content)
{
    struct stat status;
    struct buf there = {0};
    bool same = sync_stat_file(path, &status, NULL) && (size_t)status.st_size == content->length &&
                file_read(path, content->length, &there, NULL) && there.length == content->length &&
                memcmp(buf_text(&there), buf_text(content), there.length) == 0;
    buf_release(&there);
    return same;
}

static void share_file(const struct sync_device *device, const char *path)
{
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        fchmod(fd, device->file_mode);
        close(fd);
    }
}

static bool take_turn(struct sync_device *device, struct error *err)
{
    if (device->has_written)
        return true;
    device->setup.serial++;
    device->setup.nonce = new_token(device->settings, &device->arena);
    device->has_written = sync_setup_save(device->settings, &device->setup, err) &&
                          describe_device(device->folder, &device->setup, false, &device->arena, err);
    return device->has_written;
}

bool sync_device_write(struct sync_device *device, const char *path, const struct buf *content,
                       enum file_durability durability, struct error *err)
{
    if (!take_turn(device, err))
        return false;
    if (mkdir(device->sessions_folder, 0700) == 0)
        chmod(device->sessions_folder, device->file_mode | (device->file_mode & 0444) >> 2);
    if (!file_replace(path, content->data, content->length, durability, err))
        return false;
    share_file(device, path);
    return true;
}

bool sync_device_remove(struct sync_device *device, const char *path, struct error *err)
{
    /* A full disk must not keep a hidden session in the folder. */
    take_turn(device, NULL);
    return unlink(path) == 0 || errno == ENOENT || error_from_errno(err, "remove", path);
}

void sync_device_close(struct sync_device *device)
{
    if (device->lock >= 0)
        close(device->lock);
    LIST_RELEASE(device->sent);
    arena_release(&device->arena);
    *device = (struct sync_device){.lock = -1};
}
