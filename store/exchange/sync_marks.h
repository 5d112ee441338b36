/* This device's marks.jsonl. Its first batch holds the journal's marks, and a second those from agents' own files.
 * A mark leaves the file only with its session, or because the user removed it. */
#pragma once

#include "store/journal/journal.h"
#include "store/util/map.h"

/* What becomes of the marks on a session. */
enum marks_fate {
    MARKS_LEAVE,
    MARKS_STAY,     /* those that were sent stay, and no more go */
    MARKS_GO,       /* and what its agent's files no longer have leaves */
    MARKS_GO_ADRIFT /* its agent's files are away, so what came from them stays */
};

struct sent_marks {
    struct history file;
    size_t from_journal; /* the first so many */
    bool exists;
};

/* Reads what it can of the file. It fails for one that a newer daybook wrote, or that cannot be opened. */
bool sent_marks_load(const char *path, struct sent_marks *out, struct error *err);

/* Adds to `own` the sent marks that the journal neither has nor saw removed, which it must have lost. They borrow their
 * text from `sent`. Those that `agents` has were never the journal's, though 1.0 sent both kinds in one batch. */
bool sent_marks_find_lost(const struct sent_marks *sent, struct journal *journal, const struct history *agents,
                          struct history *own, struct error *err);

struct marks_update {
    const struct history *journal, *agents; /* their marks, as they are now */
    const struct map *fates;                /* enum marks_fate by session; MARKS_LEAVE for one that is not there */
    bool mask;
};

/* The file as it should be, or nothing if none is needed. Returns how many credentials it masked. */
size_t sent_marks_update(const struct sent_marks *sent, const struct marks_update *update, struct buf *out);
