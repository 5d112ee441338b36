/* Tells when files may have changed. watch_linux.c does it with inotify; watch_portable.c elsewhere, by looking. */
#pragma once

#include "store/util/memory.h"

enum {
    WATCH_POLL_MS = 1000
};

/* Network file systems send no events, and neither does mounting one; and an old file is not looked at. */
enum {
    WATCH_SAFETY_MS = 60 * 1000
};

struct watch_list {
    struct strings folders;    /* where a change would matter; some may not exist yet */
    struct strings busy_files; /* those in them that are likeliest to change next */
};

struct watch;

struct watch *watch_new(void);
/* Watches these from now on; for a folder that is missing, the one where it would appear.
 * True if any was not watched before, so that a change in it may have been missed. */
bool watch_add(struct watch *watch, const struct watch_list *list);
/* Sleeps until something may have changed, or `wake_fd` is readable. */
void watch_wait(struct watch *watch, int wake_fd);
void watch_free(struct watch *watch);
