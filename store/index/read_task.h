/* A session that needs reading. */
#pragma once

#include "store/source/kit/reading.h"

struct read_task {
    /* Fixed by the plan, and read by its reader and the writer. */
    const struct unit *unit;
    int64_t signature, base_signature;
    int64_t size; /* bytes to read, roughly */
    bool to_archive;
    bool archive_in_doubt; /* its file there may no longer have all that the index has */
    const char *state;     /* to carry on from, or NULL */
    struct buf seen;
    struct map lost; /* claims */
    const char *lost_to;

    /* The writer's. */
    int64_t key; /* 0 until it has a row */
    bool started, from_start;
    bool is_half_replaced; /* its old rows are gone, and not all of the new ones are in */
    bool gained_earlier_part;
    bool waits;   /* for a later wave (waves.h) */
    int withheld; /* enum withheld */
};

struct read_tasks {
    struct arena arena;
    struct read_task *items;
    size_t count, capacity;
};
