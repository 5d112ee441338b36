/* A session's records, back from their rows. */
#pragma once

#include "store/record/history.h"
#include "store/util/db.h"

enum history_part {
    PART_TURNS = 1 << 0,
    PART_CALLS = 1 << 1,
    PART_THOUGHTS = 1 << 2,
    PART_TOUCHES = 1 << 3,
    PART_REFS = 1 << 4,
    PART_CHECKPOINTS = 1 << 5,
    PART_USAGE = 1 << 6,
    PART_MARKS = 1 << 7, /* from the journal and from sources, each once */
    PART_ALL = 0xff,
};

/* Adds the chosen parts, marks aside, of the session whose key `out` has, for the turns from `first` up to `end`. */
bool history_rows_read(sqlite3 *db, unsigned parts, int first, int end, struct history *out, struct error *err);
