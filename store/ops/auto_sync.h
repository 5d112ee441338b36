/* Sending without being asked, under `[sync] auto = true`. */
#pragma once

#include "store/exchange/sync.h"

bool auto_sync_is_on(const struct settings *settings);
/* Does nothing while sync is off. Adds to `warning` what the user should know, in one line: files that failed, sessions
 * that wait, marks that were restored. */
bool auto_sync_run(struct query *query, struct buf *warning, struct error *err);
