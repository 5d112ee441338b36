/* The JSONL form of a history, which export, the archive and sync share; docs/export.md describes it. Users keep these
 * files, so every version that was released must stay readable. history_reader.h reads them.
 *
 * Each line has a "type". A batch is a "session" line, that session's records, and an "end" line. A session may go on
 * in further batches, which is how a file grows by appending. */
#pragma once

#include "store/record/history.h"
#include "store/util/json.h"

enum {
    HISTORY_FORMAT_VERSION = 1
};

/* As a batch, which adds to those before it. */
void history_write_jsonl(const struct history *history, struct buf *out);
/* As all that there is of the session. */
void history_write_whole_jsonl(const struct history *history, struct buf *out);
/* Only its marks, which may be on any sessions, in a batch that a "marks" line opens. */
void history_write_marks_jsonl(const struct history *history, struct buf *out);
