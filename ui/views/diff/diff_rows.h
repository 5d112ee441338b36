/* A session's diff as the rows of a pane: a list of its files, and then each file's hunks. A row is drawn only when it
 * shows, so a long diff scrolls as fast as a short one. */
#pragma once

#include "store/report/diff/session_diff.h"
#include "ui/text/rows.h"
#include "ui/widgets/folds.h"

enum diff_row_kind {
    DIFF_ROW_GAP,
    DIFF_ROW_LISTED_FILE,
    DIFF_ROW_FILE,
    DIFF_ROW_REMARK,
    DIFF_ROW_HUNK,
    DIFF_ROW_LINE,
};

struct diff_row {
    enum diff_row_kind kind;
    int turn;
    const struct file_diff *file;
    const struct patch *patch;
    const struct hunk *hunk;
    const struct patch_line *line;
    int64_t number; /* of the line after the change; UNKNOWN if it has none */
};

struct diff_rows {
    const struct session_diff *diff;
    struct diff_row *items;
    size_t count, capacity;
    int number_cells;
    struct folds folds; /* by the hash of a file's path */
    bool all_folded;
};

void diff_rows_build(struct diff_rows *rows, const struct session_diff *diff);
/* For a pane whose context is the rows. */
void diff_rows_format(void *context, size_t index, int width, struct row *out);
void diff_add_counts(struct line *line, int64_t added, int64_t removed);
void diff_rows_release(struct diff_rows *rows);
