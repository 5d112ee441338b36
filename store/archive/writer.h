/* Writes one session to the archive as it is read, batch by batch, so that a grown log costs only its growth.
 * It knows nothing of the index, and writers of different sessions may run at once. */
#pragma once

#include "store/config/settings.h"
#include "store/source/kit/reading.h"

/* Set `settings` and `lost`, and zero the rest. */
struct archive_writer {
    const struct settings *settings;
    const struct map *lost; /* claims to leave out */

    bool replaces;    /* the read began at the log's start, so the old file stands until its last batch */
    char *unfinished; /* the file that is to replace it, until it has */
    bool failed;
    unsigned kept; /* enum kept. After KEPT_JOINED, the session must be read again with its earlier part */
    /* archive_stamp() once the last batch is in. ARCHIVE_UNWRITTEN until then and after a failure. */
    int64_t stamp;
};

enum {
    ARCHIVE_UNWRITTEN = 1
};

/* A failure is added to the batch's problems, and later batches are then passed over. */
void archive_writer_add(struct archive_writer *writer, struct batch *batch);
/* Deletes what was written of a read that never got to its last batch. */
void archive_writer_release(struct archive_writer *writer);
