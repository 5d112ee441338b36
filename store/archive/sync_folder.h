/* Where sync's folder is and how it is laid out, for the code that writes it and the source that reads it:
 *
 *     TARGET/DEVICE/device.json, TARGET/DEVICE/marks.jsonl, TARGET/DEVICE/sessions/ID.jsonl
 *
 * Others write there too, so nothing below TARGET is reached through a link. */
#pragma once

#include "store/config/settings.h"

#include <sys/stat.h>

#define SYNC_DEVICE_FILE "device.json"
#define SYNC_MARKS_FILE "marks.jsonl"
#define SYNC_SESSIONS_FOLDER "sessions"

enum {
    LONGEST_DEVICE_NAME = 40,
    LARGEST_SYNC_FILE = 1024 * 1024 * 1024
};

struct sync_setup {
    const char *target; /* NULL while sync is off */
    const char *device;
    const char *token; /* random: tells this device from another that wants its name */
    /* Of its last sync that wrote. device.json has them too, so a copy of this machine shows by going on from them. */
    int64_t serial;
    const char *nonce;
};

/* From sync.json in the data folder; all NULL if there is none. The arena owns the text. */
bool sync_setup_load(const struct settings *settings, struct arena *arena, struct sync_setup *out, struct error *err);
bool sync_setup_save(const struct settings *settings, const struct sync_setup *setup, struct error *err);

/* Letters, digits, `.`, `_` and `-`, from a letter or digit on; and not "local", which filters take for this one. */
bool sync_is_device_name(const char *name);
/* A folder, and no link to one. */
bool sync_is_folder(const char *path);
/* True for a folder in the target that holds a device's files, where the user may keep other things too. */
bool sync_is_device(const char *target, const char *name);
/* Fails for a link, anything else that is no regular file, and a file past the limit. */
bool sync_stat_file(const char *path, struct stat *status, struct error *err);
