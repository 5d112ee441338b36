/* The lines that a blame is asked about. */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

struct blame_target {
    const char *path;
    int first, last; /* 0 for the whole file */
};

/* FILE, FILE:LINE or FILE:FIRST-LAST. A column after the line, as compilers print it, is passed over. */
bool blame_target_parse(const char *typed, struct arena *arena, struct blame_target *out, struct error *err);
