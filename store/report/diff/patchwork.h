/* Joins a file's edits into one net change, from the edits alone. The file on disk is no help: it has moved on, or is
 * on another machine.
 *
 * A patchwork is the file as far as the edits have shown it: lines that were there all along, lines that were added or
 * removed, and gaps that no edit showed. Each further edit is laid over it, at its line numbers or else at the one
 * place that has its old lines. An edit that does not fit is refused. Either something unrecorded changed the file, or
 * the edit lies in a gap and has no numbers; joining it would be a guess. */
#pragma once

#include "store/report/diff/patch.h"

struct scrap {
    struct patch_line line; /* its text is NULL in a gap */
    int64_t gap_lines;      /* may be UNKNOWN */
};

struct scraps {
    struct scrap *items;
    size_t count, capacity;
};

/* Zeroed, it has taken no edit and takes any. */
struct patchwork {
    struct scraps scraps;
    int edits;
    bool is_whole; /* no line of the file is unknown */
    bool created, deleted;
};

/* False, with nothing changed, if the edit does not fit. It borrows the edit's text. */
bool patchwork_add(struct patchwork *work, const struct patch *edit, int turn);
/* Gives the net change, and empties the patchwork. */
struct patch patchwork_finish(struct patchwork *work);
