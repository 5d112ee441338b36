/* `doctor --sample ID`. */
#pragma once

#include "src/command.h"

bool doctor_print_sample(struct invocation *invocation, const char *id, struct error *err);
