/* Which files in the sync folder are known to be up to date. It is a cache: without it, each file is made again and
 * compared, and only one that differs is written. Zeroed is empty. */
#pragma once

#include "store/config/settings.h"
#include "store/util/map.h"

struct sync_manifest {
    struct map earlier;
    struct numbers current;
};

void sync_manifest_load(const struct settings *settings, struct sync_manifest *out);
/* True if the file is as it was when it was last made from things with this stamp. It then stays in the manifest. */
bool sync_manifest_confirm(struct sync_manifest *manifest, const char *path, uint64_t stamp);
void sync_manifest_add(struct sync_manifest *manifest, const char *path, uint64_t stamp);
/* Keeps what was confirmed or added. */
void sync_manifest_save(const struct settings *settings, const struct sync_manifest *manifest);
void sync_manifest_release(struct sync_manifest *manifest);
