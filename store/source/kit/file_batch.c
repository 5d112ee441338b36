#include "store/source/kit/file_batch.h"

enum {
    FILES_AT_ONCE = 1024
};

static void flush(struct file_batch *batch)
{
    stat_many(batch->paths.items, batch->paths.count);
    for (size_t i = 0; i < batch->files.count; i++) {
        const struct batched_file *file = &batch->files.items[i];
        discovery_add_seen_file(batch->discovery, file->id, file->role, &batch->paths.items[i]);
    }
    batch->files.count = batch->paths.count = 0;
}

void file_batch_add(struct file_batch *batch, const char *id, int role, const char *path)
{
    discovery_watch_folder_of(batch->discovery, path);
    LIST_ADD(batch->files, (struct batched_file){id, role});
    LIST_ADD(batch->paths, (struct path_status){.path = path});
    if (batch->files.count == FILES_AT_ONCE)
        flush(batch);
}

void file_batch_finish(struct file_batch *batch)
{
    flush(batch);
    LIST_RELEASE(batch->files);
    LIST_RELEASE(batch->paths);
}
