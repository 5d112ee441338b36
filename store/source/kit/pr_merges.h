/* Tells from a `gh pr` command and what it printed whether the pull request is merged. */
#pragma once

#include "store/record/shell.h"

struct gh_run {
    const struct shell_line *line;
    const struct shell_command *command; /* of that line */
    struct strings arguments;            /* from "pr" on */
    bool line_succeeded;
    const char *output; /* of the whole line */
};

/* `number` is the pull request's. Sets `merged_ms` only where gh printed the time. */
bool gh_run_shows_merge(const struct gh_run *run, const char *number, int64_t *merged_ms);
