/* What the user has folded or unfolded, against how it starts out. Zeroed is nothing. */
#pragma once

#include "store/util/memory.h"

struct folds {
    LIST(uint64_t) toggled;
};

void folds_toggle(struct folds *folds, uint64_t key);
bool folds_toggled(const struct folds *folds, uint64_t key);
struct folds folds_copy(const struct folds *folds);
void folds_release(struct folds *folds);
