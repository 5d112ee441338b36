/* An amend or a rebase gives one commit another hash. */
#pragma once

#include "store/util/arena.h"

#include <stdatomic.h>

/* Takes out each hash that a later one in the list, which is oldest first, is a rewrite of. What git does not know
 * stays. `cancel` may be NULL. */
void rewrites_drop_old(const char *folder, struct strings *hashes, const atomic_bool *cancel);
