/* For a client with thousands of files to a folder tree: as discovery_add_file, but many are looked at together. */
#pragma once

#include "store/source/kit/discovery.h"

struct batched_file {
    const char *id;
    int role;
};

/* Starts zeroed but for `discovery`. */
struct file_batch {
    struct discovery *discovery;
    LIST(struct batched_file) files;
    LIST(struct path_status) paths;
};

/* `id` and `path` must live as long as the discovery. */
void file_batch_add(struct file_batch *batch, const char *id, int role, const char *path);
/* Only now are they all in the discovery, in the order given. Releases the batch. */
void file_batch_finish(struct file_batch *batch);
