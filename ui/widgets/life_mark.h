/* A running session's state, the same in every list. */
#pragma once

#include "store/live/roll_call.h"
#include "ui/text/line.h"

unsigned life_style(enum life_state state);
/* Its symbol and its label: ◆ permission, ● working, ○ idle. */
void life_add_mark(struct line *line, const struct life *life);
/* "active 1m ago", for a session whose client gives no sign of life. */
void life_add_activity(struct line *line, int64_t updated_ms, int64_t now_ms);
