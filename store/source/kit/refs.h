/* Finds the commits, pull requests and issues that a session made or looked at. */
#pragma once

#include "store/record/history.h"

/* Links that the user pasted. */
void refs_from_prompt(struct history *history, const struct turn *turn);
/* What `git` and `gh` printed, and what GitHub's MCP tools were asked. `branch_pr` goes from call to call: the number
 * of the pull request that `gh pr merge` means when it is given none, or 0. */
void refs_from_call(struct history *history, const struct call *call, const char *output, int64_t *branch_pr);
