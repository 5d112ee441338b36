/* The files that are installed beside the program. Each is a template with a table where it says @TABLE@. */
#pragma once

#include "src/command.h"

void manual_add_table(struct buf *out);
void completion_add_bash_table(struct buf *out);
void completion_add_zsh_table(struct buf *out);
void completion_add_fish_table(struct buf *out);
