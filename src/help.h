#pragma once

#include "src/command.h"

/* For the browser, it is the help of daybook as a whole. */
void help_print(const struct command *command);
