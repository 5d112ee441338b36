/* `/fork` copies the parent's events into the new log, and ends the copy with a note that names the parent. */
#pragma once

#include "store/source/kit/reading.h"

/* Takes each event of the log in turn, and sets forked_from. True for those that are the parent's. */
bool copilot_is_inherited(struct reading *reading, const char *log_path, const cJSON *event, int64_t time_ms);
