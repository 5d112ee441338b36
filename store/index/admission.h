/* What a reader does with a batch before the writer sees it: finds its repository, decides whether it may be kept, and
 * adds it to the archive. */
#pragma once

#include "store/archive/writer.h"
#include "store/index/index.h"
#include "store/index/read_task.h"

/* For the batches of one task. Set `index` and `task`, and zero the rest. It never uses the index's connection. */
struct admitter {
    struct index *index;
    const struct read_task *task;
    bool from_start; /* of the read, not of its latest batch */
    bool has_begun, waits;
    enum withheld withheld;
    struct archive_writer archive;
};

struct admission {
    bool waits; /* for a later wave (waves.h): nothing of this read is kept */
    enum withheld withheld;
    bool is_surely_excluded; /* it is this device's, and matches by more than a guess */
    bool has_untold_folders; /* which is all that excludes it */
    const char *copied_from; /* what the log says that it is a fork of; in the batch's arena */
    int64_t archive_stamp;   /* for the unit's row */
    unsigned archive_kept;   /* enum kept */
    bool archive_failed;     /* the batch's problems say why */
};

struct admission admit_batch(struct admitter *admitter, struct batch *batch);
/* After the read, however it ended: excluded halfway, failed or cancelled. */
void admitter_release(struct admitter *admitter);
