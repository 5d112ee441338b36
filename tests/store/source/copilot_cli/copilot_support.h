/* What the tests of the two Copilot adapters share. */
#pragma once

#include "tests/support/agent_logs.h"

/* Refreshes, and gives the session with whole calls and diffs, valid until the next call. */
const struct history *copilot_whole(const char *id);

/* Appends an event to the log of a CLI session, `second` seconds after 10:00 on 2026-12-20. `data` is as for quoted().
 */
void copilot_event(const char *id, int second, const char *type, const char *data);
const char *copilot_log_path(const char *id);
/* The time of such an event. */
const char *copilot_time(int second);
