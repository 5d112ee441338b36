/* Which words are the user's, in Copilot CLI and in Copilot Chat: those in a tool's result may be, and a prompt may
 * not. */
#pragma once

#include "store/source/kit/recorder.h"

/* recorder_result, after taking from the output what the user answered, or said on refusing. */
void copilot_finish_call(struct recorder *recorder, struct call_result result);
/* True for what VS Code sends as a prompt when Continue or Try Again is pressed. A bare "Try Again" may be typed. */
bool copilot_is_button(const char *prompt);
