/* Tells when files may have changed. watch_linux.c does it with inotify; watch_portable.c elsewhere, by the clock. */
#pragma once

#include "store/util/memory.h"

enum {
    WATCH_POLL_MS = 1000
};

struct watch;

struct watch *watch_new(void);
/* Watches these folders and files from now on; for one that is missing, the folder where it would appear.
 * True if any was not watched before, so that a change in it may have been missed. */
bool watch_add(struct watch *watch, const struct strings *paths);
/* Sleeps until something may have changed, or `wake_fd` is readable. */
void watch_wait(struct watch *watch, int wake_fd);
void watch_free(struct watch *watch);
