/* An amend or a rebase gives one commit another hash. */
#pragma once

#include "store/util/arena.h"

#include <stdatomic.h>

struct hash_lists {
    struct strings **items;
    size_t count, capacity;
};

/* Takes out each hash that a later one in its list, which is oldest first, is a rewrite of, with one run of git. What
 * git does not know stays. `cancel` may be NULL. */
void rewrites_drop_old(const char *folder, const struct hash_lists *lists, const atomic_bool *cancel);
