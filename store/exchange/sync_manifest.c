#include "store/exchange/sync_manifest.h"

#include "store/archive/sync_folder.h"
#include "store/util/file.h"
#include "store/util/path.h"

#include <string.h>

/* A row of hashes, so that it tells nothing of a session that is hidden later. */
#define MANIFEST_FILE "sync-manifest"

enum {
    LARGEST_MANIFEST = 64 * 1024 * 1024
};

void sync_manifest_load(const struct settings *settings, struct sync_manifest *out)
{
    *out = (struct sync_manifest){0};
    char *path = path_join(settings->cache_folder, MANIFEST_FILE);
    struct buf bytes = {0};
    file_read(path, LARGEST_MANIFEST, &bytes, NULL);
    uint64_t entry;
    for (size_t at = 0; at + sizeof entry <= bytes.length; at += sizeof entry) {
        memcpy(&entry, bytes.data + at, sizeof entry);
        map_add(&out->earlier, entry);
    }
    buf_release(&bytes);
    free(path);
}

/* 0 if there is no such file. */
static uint64_t entry_of(const char *path, uint64_t stamp)
{
    struct stat status;
    if (!sync_stat_file(path, &status, NULL))
        return 0;
    uint64_t file = hash_mix(hash_mix(hash_text(path), (uint64_t)status.st_size), (uint64_t)file_modified_ms(&status));
    return hash_mix(file, stamp) | 1;
}

bool sync_manifest_confirm(struct sync_manifest *manifest, const char *path, uint64_t stamp)
{
    uint64_t entry = entry_of(path, stamp);
    bool known = entry && map_get(&manifest->earlier, entry, NULL);
    if (known)
        LIST_ADD(manifest->current, (int64_t)entry);
    return known;
}

void sync_manifest_add(struct sync_manifest *manifest, const char *path, uint64_t stamp)
{
    LIST_ADD(manifest->current, (int64_t)entry_of(path, stamp));
}

void sync_manifest_save(const struct settings *settings, const struct sync_manifest *manifest)
{
    char *path = path_join(settings->cache_folder, MANIFEST_FILE);
    file_replace(path, manifest->current.items, manifest->current.count * sizeof(int64_t), FILE_CACHED, NULL);
    free(path);
}

void sync_manifest_release(struct sync_manifest *manifest)
{
    map_release(&manifest->earlier);
    LIST_RELEASE(manifest->current);
}
