/* The tmux pane in which a process runs, and going there. */
#pragma once

#include "store/source/kit/machine.h"
#include "store/util/error.h"

/* Zeroed outside tmux. */
struct tmux_pane {
    const char *id;     /* %3 */
    const char *socket; /* of its server */
};

/* It starts no program. The text is the machine's. */
struct tmux_pane tmux_pane_of(struct machine *machine, int pid);
const char *tmux_pane_title(struct machine *machine, int pid);

/* Whether we ourselves run in that pane's server, and so can switch to it. */
bool tmux_is_ours(struct tmux_pane pane);
/* Shows the pane, with its window and session, on the terminal that shows us. */
bool tmux_switch_to(struct tmux_pane pane, struct error *err);
/* Adds the shell command that shows it from outside tmux. */
void tmux_add_attach_command(struct buf *out, struct tmux_pane pane);
