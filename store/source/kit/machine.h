/* What can be seen of this machine's processes. store/live provides it. Looking changes nothing, and takes no lock.
 * Text lives as long as the machine's arena. Of a process that is gone or another user's, nothing is added. */
#pragma once

#include "store/util/arena.h"

struct process_facts {
    int pid, parent;
    const char *name;
    const char *terminal; /* as pts/3; NULL without one */
    int64_t started_ms;
    const char *start_mark; /* its start as the system spells it, which tells it from a later owner of the pid */
};

struct process_table {
    struct process_facts *items;
    size_t count, capacity;
};

struct machine {
    const struct machine_ops *ops;
    struct arena arena;
    void *state;
};

struct machine_ops {
    /* False if there is no such process, or it has ended and only waits to be reaped. */
    bool (*process)(struct machine *machine, int pid, struct process_facts *out);
    void (*processes)(struct machine *machine, struct process_table *out);
    const char *(*folder)(struct machine *machine, int pid);
    void (*arguments)(struct machine *machine, int pid, struct strings *out);
    const char *(*variable)(struct machine *machine, int pid, const char *name);
    /* Adds the real paths of its open files below `folder`, and to `locked` also those that it has locked. Where the
     * system does not tell, an open file counts as locked. */
    void (*open_files)(struct machine *machine, int pid, const char *folder, struct strings *open,
                       struct strings *locked);
    /* The namespace that our pids belong to, as pid:[NUMBER]; NULL where the system has none. */
    const char *(*pid_namespace)(struct machine *machine);
    /* Of the tmux pane in which the process runs; NULL outside tmux. It may start a program, so ask sparingly. */
    const char *(*pane_title)(struct machine *machine, int pid);
};
