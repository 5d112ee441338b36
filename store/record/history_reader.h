/* Reads the JSONL form back. The file may be anyone's work, so what comes out keeps the promises of history.h whatever
 * went in: turns without gaps, records in turns that exist, JSON where JSON belongs, and numbers that can be added. */
#pragma once

#include "store/record/history.h"
#include "store/util/json.h"

/* Zeroed, it is ready for a first line. */
struct history_reader {
    struct history history; /* complete after history_reader_finish, and the caller's to release */
    bool in_batch;          /* still true at the end of a file that was cut short */
    bool skipping;          /* the batch's first line was refused, so its others are not to be trusted */
    struct buf reply;       /* of the last turn, once a later batch has added to it */
};

/* True if the line opens a batch that is not more of this history, and so needs a reader of its own. */
bool history_reader_is_done(const struct history_reader *reader, const cJSON *line);
/* Merges one line in. False, with the cause alone, if it is unusable. A line of an unknown type is ignored. */
bool history_read_line(struct history_reader *reader, const cJSON *line, struct error *err);
void history_reader_finish(struct history_reader *reader);
/* The file's first session, as far as it can be read. False, with `out` empty, unless that has this id. */
bool history_file_load(const char *path, const char *id, struct history *out);

/* Of two copies of a session: true if `a` has more turns, or as many and more records, or the same and is later. */
bool history_is_fuller(const struct history *a, const struct history *b);
