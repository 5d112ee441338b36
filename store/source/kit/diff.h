/* The ways in which clients describe an edit, brought to one form: the `diff` of struct touch. */
#pragma once

#include "store/record/history.h"

void diff_of_replacement(struct buf *out, const char *before, const char *after);
/* Adds the hunks of a unified diff, without its file headings and remarks. */
void diff_add_unified(struct buf *out, const char *unified);

struct patched_file {
    struct buf path, diff;
    enum touch_kind kind;
};

/* Steps through the files of an apply_patch text. The caller releases the buffers. */
bool diff_next_patched_file(const char **patch, struct patched_file *file);
/* Adds their paths, with commas between: the subject of its call. */
void diff_add_patched_paths(struct buf *out, const char *patch);
