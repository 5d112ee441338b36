/* Keeps the index fresh from a thread of its own: once at the start, and then whenever a source or the journal changes.
 * With nothing changing it sleeps. */
#pragma once

#include "store/index/refresh.h"

struct live_status {
    bool refreshing;
    bool finished_once;
    struct refresh_progress progress;
    uint64_t changes;   /* rises whenever readers may see something new */
    struct error error; /* why the last refresh failed, else ERROR_NONE */
};

struct live;

/* `on_change` runs on that thread, with all signals blocked, whenever the status changed. It should only wake yours. */
struct live *live_start(const struct settings *settings, void (*on_change)(void *context), void *context);
/* Asks for a refresh now. Neither this nor live_status waits for anything. */
void live_request(struct live *live, bool force);
struct live_status live_status(struct live *live);
/* Cancels what runs and frees it. */
void live_stop(struct live *live);
