/* A change to one file, as hunks. */
#pragma once

#include "store/record/history.h"

struct patch_line {
    const char *text;
    char sign; /* ' ', '-' or '+' */
    int turn;  /* that added or removed it */
};

struct hunk {
    int64_t old_start, new_start; /* of its first line, from 1; UNKNOWN where the log gives no line numbers */
    int64_t old_count, new_count;
    size_t first, end; /* in the patch's lines */
};

struct patch {
    LIST(struct patch_line) lines;
    LIST(struct hunk) hunks;
    bool creates, deletes; /* the file */
};

/* From the `diff` of a touch. The arena owns the text. */
struct patch patch_of_touch(const struct touch *touch, struct arena *arena);
void patch_begin_hunk(struct patch *patch, int64_t old_start, int64_t new_start);
/* To the last hunk. */
void patch_add_line(struct patch *patch, struct patch_line line);
/* Those that change nothing. */
void patch_drop_idle_hunks(struct patch *patch);
int64_t patch_count(const struct patch *patch, char sign);
/* Adds the turns that changed the hunk's lines, in order. */
void patch_hunk_turns(const struct patch *patch, const struct hunk *hunk, struct numbers *out);
void patch_release(struct patch *patch);
