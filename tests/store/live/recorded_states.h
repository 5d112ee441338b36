/* tests/fixtures/live-states.jsonl.zst: Claude Code 2.1.358, Copilot CLI 1.0.102 and Codex 0.177.3, each held in a
 * state against a scripted model. A line has the state's `name`, its true `state`, `session` and `pane`, the clock as
 * `time`, the `files` of the home, and the `machine` (store/live/recorded_machine.c). */
#pragma once

#include "tests/support/support.h"

/* All of them, as an array. */
const cJSON *recorded_states(void);
const cJSON *recorded_state(const char *name);
/* Makes the home, the clock and the machine those of the state, in place of any earlier one. */
void enter_state(const cJSON *state);
/* The same, but what earlier states left stays, and their processes go on. */
void add_state(const cJSON *state);
/* Every process ends at once, and leaves its files as they are. */
void reboot_machine(void);
