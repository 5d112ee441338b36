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
    /* Set it for a file that holds one known session. A batch's first line is then no more than a line to lose. */
    const char *expected_id;
    bool named_expected, named_other, lost_opening;
};

/* True if the line opens a batch that is not more of this history, and so needs a reader of its own. */
bool history_reader_is_done(const struct history_reader *reader, const cJSON *line);
/* Merges one line in. False, with the cause alone, if it is unusable. A line of an unknown type is ignored. */
bool history_read_line(struct history_reader *reader, const cJSON *line, struct error *err);
void history_reader_finish(struct history_reader *reader);
/* True if the lines named another session than the expected one, and never that. */
bool history_reader_is_foreign(const struct history_reader *reader);
struct provenance history_read_provenance(const cJSON *line);
