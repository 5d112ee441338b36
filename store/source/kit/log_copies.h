/* A session's log can be in two places: a project was moved, a log is being compressed, or a backup is a root too. */
#pragma once

#include "store/source/kit/source.h"

/* The largest of the unit's files of this role, since logs only grow. NULL, with `err` set, if it has none. */
const char *log_fullest_copy(const struct unit *unit, int role, struct error *err);
/* The name without its suffix. NULL if it has another, or is hidden, as an editor's or a file system's side file is. */
const char *log_name_stem(struct arena *arena, const char *name, const char *suffix);
/* In bytes, or -1 if it is not there. */
int64_t log_size(const char *path);
