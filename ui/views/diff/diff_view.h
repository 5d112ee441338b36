/* All that a session changed. */
#pragma once

#include "ui/core/view.h"

/* At the file, or else at the first hunk of the turn. `path` may be NULL, and `turn` NO_TURN. */
void diff_view_open(struct view *view, const char *session_id, int turn, const char *path);
