/* Some clients clear away what a crash left as soon as they start again, which is when the first of its sessions is
 * resumed. So those that were seen to be cut off are kept in the cache folder, until they run or grow old. */
#pragma once

#include "store/source/kit/life.h"

/* Adds a life for each. It holds `until_ms`, the last activity that the session had then. */
void cut_off_recall(struct life_look *look);
/* Replaces them. It writes only if that changes anything, and a failure costs only the memory. */
void cut_off_remember(const struct settings *settings, const struct life *lives, size_t count);
