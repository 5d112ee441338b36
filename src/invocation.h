/* From the command line to a struct invocation. */
#pragma once

#include "src/command.h"
#include "store/index/refresh.h"

bool invocation_parse(struct invocation *invocation, int argc, char **argv, struct error *err);
/* Refreshes with a progress bar on a terminal, and prints the warnings. Release `result` even after a failure. */
bool invocation_refresh(struct invocation *invocation, struct refresh_options options, struct refresh_result *result,
                        struct error *err);
void invocation_release(struct invocation *invocation);
