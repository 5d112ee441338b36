/* The files of the commits that a session made. A log does not list them, so git is asked. */
#pragma once

#include "store/record/history.h"

/* The kind of a touch that stands for a commit until its files are known. Its `path` is the hash, and its `tool` the
 * folder where it was made. None leaves the recorder. */
enum {
    TOUCH_OF_COMMIT = -1
};

/* True if the call of this number, or one before it, is known to have changed the file. */
typedef bool change_test(void *context, const char *path, int call);

/* Puts an inferred touch for each of a commit's files that is not known already in the place of the touch that stands
 * for it. A commit that git does not have leaves nothing. */
void commit_files_expand(struct history *history, change_test *is_known, void *context);
