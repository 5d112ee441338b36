/* What the tests of the two Copilot adapters share. Each helper refreshes first. */
#pragma once

#include "store/record/history.h"
#include "tests/support/support.h"

/* The session with whole calls and diffs, valid until the next call. */
const struct history *copilot_whole(const char *id);
/* A line for each call: name|kind|status|subject. */
const char *copilot_calls(const char *id);
/* A line for each touch, kind|path, each followed by its diff. */
const char *copilot_touches(const char *id);
/* Turn outcomes joined by spaces, each with its error in brackets. */
const char *copilot_outcomes(const char *id);
/* A line for each problem, file:line: cause, and for each unknown name, kind name×count. */
const char *copilot_health(void);

/* Appends an event to the log of a CLI session, `second` seconds after 10:00 on 2026-12-20. `data` is as for quoted().
 */
void copilot_event(const char *id, int second, const char *type, const char *data);
const char *copilot_log_path(const char *id);
/* The time of such an event. */
const char *copilot_time(int second);
