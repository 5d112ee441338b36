/* A session's log can be in two places: a project was moved, a log is being compressed, or a backup is a root too. */
#pragma once

#include "store/source/kit/source.h"

/* The largest of the unit's files of this role, since logs only grow. NULL, with `err` set, if it has none. */
const char *log_fullest_copy(const struct unit *unit, int role, struct error *err);
