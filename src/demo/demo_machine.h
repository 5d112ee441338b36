/* The demo's running agents: the files that their clients would keep, and a machine on which their processes live. */
#pragma once

#include "src/demo/log_writer.h"
#include "store/source/kit/life.h"

/* Below the demo's home. */
#define DEMO_MACHINE_FILE ".machine.json"

/* Zeroed but for `home`, it has no processes. */
struct demo_machine {
    const char *home;
    struct arena arena;
    struct buf processes;
    int count;
};

/* Leaves the session running in a tmux pane of its own. Only Claude Code is told `state`; the others' logs show it. */
bool demo_machine_add(struct demo_machine *machine, const struct log_start *start, const struct log_writer *log,
                      enum life_state state, struct error *err);
/* Writes DEMO_MACHINE_FILE, and releases the machine. */
bool demo_machine_end(struct demo_machine *machine, struct error *err);
