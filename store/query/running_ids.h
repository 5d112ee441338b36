/* What a list or a search is told of running sessions. The index cannot know it; store/live does. */
#pragma once

#include "store/util/memory.h"

struct running_ids {
    struct strings ids; /* in the roll call's order; an arena owns the list */
    size_t waiting;     /* so many of the first wait for the user */
};
