/* The conversation in Copilot's event log: the CLI's events.jsonl, and VS Code's transcripts. */
#pragma once

#include "store/source/kit/reading.h"

/* `log_path` is where the event came from: large pastes lie beside it. */
void copilot_take_event(struct reading *reading, const char *log_path, const cJSON *event);
/* True for a user.message that the human wrote, and not a subagent's task, a skill or autopilot's nudge. */
bool copilot_is_prompt(const cJSON *event);
/* Records a compaction's summary, split at its tags where it has them. */
void copilot_record_summary(struct recorder *recorder, int64_t time_ms, const char *summary);
