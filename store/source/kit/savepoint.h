/* For a log whose last turn is written again and again. The adapter sets a savepoint before that turn, and all that it
 * records afterwards is provisional. The next read carries on from the savepoint, and its batch cuts the session back
 * to there first. That is no rewind by the user, so the archive is told of none.
 *
 * Cutting back takes away turns with what they did, and usage is written over by its number. So a savepoint is kept
 * only if nothing provisional reaches into the turns before it. */
#pragma once

#include "store/source/kit/reading.h"

struct savepoint {
    struct history refs; /* of the batches before the one in hand */

    /* The one that this read set. */
    bool holds;
    int turns;
    size_t calls, touches, checkpoints, seen; /* how many the batch had by then */
    struct numbers unknown_counts;
    size_t ref_count;
    struct buf refs_json, adapter_json, recorder_json, unknown_json;

    cJSON *earlier;            /* the one that this read carries on from, or NULL */
    int64_t provisional_bytes; /* that the archive has been given since the last read from the start */
};

void savepoint_set(struct savepoint *point, const struct reading *reading, const struct batch *batch);
/* Before a batch that is not the last is taken from the recorder. */
void savepoint_pass_batch(struct savepoint *point, const struct recorder *recorder);
/* Before the last one is. False if the read must start over. */
bool savepoint_finish(struct savepoint *point, struct recorder *recorder, struct batch *batch, int64_t log_bytes);
/* Adds "adapter" and "recorder" as they were, and "savepoint", to an open object. */
void savepoint_save(const struct savepoint *point, const struct recorder *recorder, struct buf *out);
/* Takes "savepoint" out of that object. False if it has none. */
bool savepoint_restore(struct savepoint *point, cJSON *saved);
void savepoint_release(struct savepoint *point);
