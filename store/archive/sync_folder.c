#include "store/archive/sync_folder.h"

#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

#define SETUP_FILE "sync.json"

enum {
    SETUP_VERSION = 1
};

static bool read_setup(const char *path, const cJSON *saved, struct arena *arena, struct sync_setup *out,
                       struct error *err)
{
    const char *target = json_text(saved, "target"), *device = json_text(saved, "device");
    if (json_int(saved, "daybook", 0) > SETUP_VERSION)
        return error_set(err, ERROR_LIMIT, "%s was written by a newer daybook", path);
    if (!sync_is_device_name(device) || !json_text(saved, "token") || (target && *target != '/'))
        return error_set(err, ERROR_CORRUPT, "%s is damaged; run `daybook sync init` again", path);
    *out = (struct sync_setup){arena_strdup(arena, target), arena_strdup(arena, device),
                               arena_strdup(arena, json_text(saved, "token")), json_int(saved, "serial", 0),
                               arena_strdup(arena, json_text(saved, "nonce"))};
    return true;
}

bool sync_setup_load(const struct settings *settings, struct arena *arena, struct sync_setup *out, struct error *err)
{
    *out = (struct sync_setup){0};
    const char *path = arena_adopt(arena, path_join(settings->data_folder, SETUP_FILE));
    if (!file_exists(path))
        return true;
    cJSON *saved = json_parse_file(path, NULL);
    bool ok = read_setup(path, saved, arena, out, err);
    cJSON_Delete(saved);
    return ok;
}

bool sync_setup_save(const struct settings *settings, const struct sync_setup *setup, struct error *err)
{
    struct buf json = {0};
    json_begin_object(&json, NULL);
    json_put_int(&json, "daybook", SETUP_VERSION);
    json_put_text(&json, "target", setup->target);
    json_put_text(&json, "device", setup->device);
    json_put_text(&json, "token", setup->token);
    json_put_int(&json, "serial", setup->serial);
    json_put_text(&json, "nonce", setup->nonce);
    json_end_object(&json);
    buf_putc(&json, '\n');
    char *path = path_join(settings->data_folder, SETUP_FILE);
    bool ok = folder_make(settings->data_folder, err) && file_replace(path, json.data, json.length, FILE_SYNCED, err);
    free(path);
    buf_release(&json);
    return ok;
}

bool sync_is_device_name(const char *name)
{
    static const char ALLOWED[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    size_t length = name ? strspn(name, ALLOWED) : 0;
    return length && length <= LONGEST_DEVICE_NAME && !name[length] && !strchr("._-", *name) &&
           strcasecmp(name, "local") != 0;
}

bool sync_is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool sync_is_device(const char *target, const char *name)
{
    char *folder = path_join(target, name), *description = path_join(folder, SYNC_DEVICE_FILE);
    bool is_device = sync_is_device_name(name) && sync_is_folder(folder) && file_exists(description);
    free(description);
    free(folder);
    return is_device;
}

bool sync_stat_file(const char *path, struct stat *status, struct error *err)
{
    if (lstat(path, status) != 0)
        return error_from_errno(err, "read", path);
    if (!S_ISREG(status->st_mode))
        return error_set(err, ERROR_CORRUPT, "not a regular file; links in the sync folder are not followed");
    return status->st_size <= LARGEST_SYNC_FILE || error_set(err, ERROR_LIMIT, "larger than the limit of 1 GB");
}
