/* The lines that connect daybook to what is on this machine. Working them out changes nothing, not even the index. */
#pragma once

#include "store/config/settings.h"

struct wire {
    const char *kind;   /* mcp-server, status-line, tmux or timer */
    const char *source; /* of the agent that it is for, or NULL */
    const char *title;
    const char *file; /* that the text goes into; NULL for a command to run */
    const char *text;
};

struct wiring {
    struct arena arena;
    LIST(struct wire) wires;
};

struct wiring wiring_of_this_machine(const struct settings *settings);
void wiring_release(struct wiring *wiring);
