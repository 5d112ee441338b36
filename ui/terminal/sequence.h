/* Escape sequences that terminfo does not list. Terminals send many: for keys held with Alt, Ctrl or Shift, and for
 * plain keys too where TERM names another terminal. Each must be taken whole, or its letters would act as commands. */
#pragma once

#include "ui/terminal/keys.h"

/* Both take what follows the Esc. */
bool sequence_is_complete(const char *sequence);
/* 0 for a key that daybook has no use for. */
int32_t sequence_key(const char *sequence);
