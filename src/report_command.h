/* A report as a command. */
#pragma once

#include "src/command.h"
#include "store/ops/report.h"

const struct command *report_command(const struct report *report, struct arena *arena);
/* Those that a command offers as options. The list ends with a NULL name. */
const struct option_info *options_of_parameters(const struct parameter *parameters, struct arena *arena);
