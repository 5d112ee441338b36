/* What went wrong without stopping the work, for the front end to show. Zeroed is empty. */
#pragma once

#include "store/util/arena.h"

struct notices {
    struct arena arena;
    struct strings first; /* the others are only counted */
    int64_t count;
};

PRINTF_LIKE(2, 3) void notices_add(struct notices *notices, const char *format, ...);
void notices_release(struct notices *notices);
