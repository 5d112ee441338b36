/* A Copilot CLI session's workspace.yaml. */
#pragma once

#include "store/source/kit/reading.h"

/* Fills `out->session`. A name that the user did not give is its `generated_title`, though it may be only the first
 * prompt. Where the file is damaged, that is reported and the keys before the damage stand. */
void copilot_workspace_load(struct reading *reading, const char *path, struct history *out);
