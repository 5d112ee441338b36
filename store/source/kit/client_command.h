/* Building the command that starts a client. */
#pragma once

#include "store/util/arena.h"

/* Adds `OPTION VALUE`, or `OPTION=VALUE` where the value, which comes from a log, could pass for an option. */
void client_command_add_option(struct strings *argv, struct arena *arena, const char *option, const char *value);
