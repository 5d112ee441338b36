/* For clients whose logs leave out what the others say. */
#pragma once

#include "store/source/kit/recorder.h"

/* A whole file was written, and the log does not say whether it was there before. It counts as created unless the
 * session wrote it earlier, or recorder_file_exists was told of it. */
void recorder_call_writes(struct recorder *recorder, const char *id, const char *path, const char *content);
void recorder_file_exists(struct recorder *recorder, const char *path);
/* Ends a call of a client that never logs results. Its outcome stays unknown, and its files count. */
void recorder_result_is_unlogged(struct recorder *recorder, const char *id);
/* When the current turn ended, where no event says. */
void recorder_turn_lasts_until(struct recorder *recorder, int64_t time_ms);
