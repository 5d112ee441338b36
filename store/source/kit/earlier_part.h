/* A log can come to have less than the archive had of it: it was cut, replaced by an older one, or deleted and begun
 * anew. The fuller copy is then the session's earlier part, and each reading of the log is joined with it. */
#pragma once

#include "store/record/history_join.h"
#include "store/source/kit/recorder.h"
#include "store/source/kit/source.h"

/* What a later read needs to number the log's new records without joining again. */
struct joint {
    struct history_shift shift;
    int64_t until_ms; /* the earlier part's last moment */
    bool holds;       /* false if it has to join again whatever comes */
};

/* Joins the whole of a log, as the recorder gave it, with the unit's earlier part. */
struct joint earlier_part_join(const struct unit *unit, struct recorder *recorder, struct history *whole);
/* Numbers what a log added since. False if that touches what was joined, so that the read must start over. */
bool earlier_part_go_on(const struct joint *joint, struct history *growth);
/* Changes with its file. 0 for a unit without an earlier part. */
uint64_t earlier_part_stamp(const struct unit *unit);

void joint_save(const struct joint *joint, struct buf *out, const char *key);
struct joint joint_restore(const cJSON *saved);
