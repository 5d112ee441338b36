/* The JSONL form of a history, which export, the archive and sync share. Users keep these files, so every version
 * that was released must stay readable.
 *
 * Each line has a "type". A "session" line opens a session and the lines after it belong to it. A session may go on
 * in further batches, each opened by its "session" line again, which is how a file grows by appending. */
#pragma once

#include "store/record/history.h"
#include "store/util/json.h"

enum {
    HISTORY_FORMAT_VERSION = 1
};

void history_write_jsonl(const struct history *history, struct buf *out);
void mark_write_jsonl(const struct mark *mark, struct buf *out);

/* The id, if the line opens a session. */
const char *history_line_session(const cJSON *line);
/* Merges one line into the history. False, with the cause alone, if the line is unusable; ERROR_LIMIT if it opens a
 * session in a newer format, whose other lines are then not to be trusted. A line of an unknown type is ignored. */
bool history_read_line(struct history *history, const cJSON *line, struct error *err);
