#include "ui/widgets/folds.h"

static size_t place_of(const struct folds *folds, uint64_t key)
{
    size_t at = 0;
    while (at < folds->toggled.count && folds->toggled.items[at] != key)
        at++;
    return at;
}

void folds_toggle(struct folds *folds, uint64_t key)
{
    size_t at = place_of(folds, key);
    if (at < folds->toggled.count)
        folds->toggled.items[at] = folds->toggled.items[--folds->toggled.count];
    else
        LIST_ADD(folds->toggled, key);
}

bool folds_toggled(const struct folds *folds, uint64_t key)
{
    return place_of(folds, key) < folds->toggled.count;
}

struct folds folds_copy(const struct folds *folds)
{
    struct folds copy = {0};
    LIST_EACH (const uint64_t, key, folds->toggled)
        LIST_ADD(copy.toggled, *key);
    return copy;
}

void folds_release(struct folds *folds)
{
    LIST_RELEASE(folds->toggled);
}
