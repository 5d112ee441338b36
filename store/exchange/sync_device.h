/* This device's place in the sync folder: joining, writing there, and leaving. */
#pragma once

#include "store/archive/sync_folder.h"
#include "store/util/file.h"

/* Turns sync on, and sends nothing. `name` NULL is the one from before, else the host's. A name that another device has
 * is refused, unless `take_over`. The arena owns the text of `out`. */
bool sync_join(const struct settings *settings, const char *target, const char *name, bool take_over,
               struct arena *arena, struct sync_setup *out, struct error *err);
/* As sync_setup_load, but it fails while sync is off. */
bool sync_require_setup(const struct settings *settings, struct arena *arena, struct sync_setup *out,
                        struct error *err);
/* What was sent stays. */
bool sync_turn_off(const struct settings *settings, const struct sync_setup *setup, struct error *err);
/* Counts a device's sessions in the folder, and fails if there is no such device. */
bool sync_count_sessions(const struct sync_setup *setup, const char *name, int64_t *out, struct error *err);
/* Removes all of a device's files. For this device, that turns sync off. */
bool sync_remove_device(const struct settings *settings, const struct sync_setup *setup, const char *name,
                        struct error *err);

struct sync_device {
    const struct settings *settings;
    struct arena arena;
    struct sync_setup setup;
    bool has_synced, is_taken_over; /* as device.json said */
    bool has_written;
    const char *folder, *sessions_folder;
    struct strings sent; /* the ids of the sessions there */
    mode_t file_mode;
    int lock;
};

/* Waits for any other sync of this device. Fails if the folder is unreachable or another's, or if another machine has
 * written under the same name. Close it even then. */
bool sync_device_open(const struct settings *settings, struct sync_device *out, struct error *err);
/* Removes what a killed sync left behind. */
void sync_device_tidy(struct sync_device *device);
bool sync_device_holds(const char *path, const struct buf *content);
/* Atomically. */
bool sync_device_write(struct sync_device *device, const char *path, const struct buf *content,
                       enum file_durability durability, struct error *err);
bool sync_device_remove(struct sync_device *device, const char *path, struct error *err);
void sync_device_close(struct sync_device *device);
