/* Joins a file's edits into one net change, from the edits alone. The file on disk is no help: it has moved on, or is
 * on another machine.
 *
 * A patchwork is the file as far as the edits have shown it: lines that were there all along, lines that were added or
 * removed, and gaps that no edit showed. Each further edit is laid over it, at its line numbers or else by its text
 * (scraps.h). An edit that does not fit is refused. Either something unrecorded changed the file, or there is no
 * telling where the edit lies; joining it would be a guess. */
#pragma once

#include "store/report/diff/scraps.h"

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
