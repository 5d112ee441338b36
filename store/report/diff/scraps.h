/* What is known of a file from its edits, from top to bottom, and where in that a hunk without line numbers lies. */
#pragma once

#include "store/report/diff/patch.h"

/* A line, or a gap of lines that no edit showed. */
struct scrap {
    struct patch_line line; /* its text is NULL in a gap */
    int64_t gap_lines;      /* may be UNKNOWN */
};

struct scraps {
    struct scrap *items;
    size_t count, capacity;
};

static inline bool scrap_is_gap(const struct scrap *scrap)
{
    return !scrap->line.text;
}

static inline bool scrap_is_removed(const struct scrap *scrap)
{
    return scrap->line.sign == '-';
}

bool scrap_text_is_same(const char *a, const char *b);
/* Sets `*place` to the scrap at which the hunk's old lines start, first adding those that lay in a gap. On the way in,
 * `*place` is where the edit's hunk before it ended. False if there is no telling. */
bool scraps_place_hunk(struct scraps *scraps, const struct patch *edit, const struct hunk *hunk, size_t *place);
