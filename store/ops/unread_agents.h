/* Agents whose history is on this machine, but which daybook cannot read yet. Only whether a folder exists is looked
 * at: some of them hold sign-in tokens. */
#pragma once

#include "store/config/settings.h"

struct unread_agent {
    const char *name, *path;
};

struct unread_agents {
    struct unread_agent *items;
    size_t count, capacity;
};

/* Adds one for each folder that is there. The arena owns the paths. */
void unread_agents_find(const struct settings *settings, struct arena *arena, struct unread_agents *out);
