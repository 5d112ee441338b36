/* Finds the commits, pull requests and issues that a session made or looked at. */
#pragma once

#include "store/record/history.h"

/* Links that the user pasted. */
void refs_from_prompt(struct history *history, const struct turn *turn);
/* What `git` and `gh` printed, and what GitHub's MCP tools were asked. */
void refs_from_call(struct history *history, const struct call *call, const char *output);
