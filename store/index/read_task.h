/* A session that needs reading. */
#pragma once

#include "store/source/kit/reading.h"

struct read_task {
    /* Fixed by the plan, and read by both threads. */
    const struct unit *unit;
    int64_t signature, base_signature;
    int64_t size; /* bytes to read, roughly */
    bool to_archive;
    const char *state; /* to carry on from, or NULL */
    struct buf seen;
    struct map lost; /* claims */
    const char *lost_to;

    /* The writer's. */
    int64_t key; /* 0 until it has a row */
    bool started, from_start, archive_failed;
    bool set_aside; /* its file in the archive became its earlier part, with which it must be read again */
    int withheld;   /* enum withheld */
};

struct read_tasks {
    struct arena arena;
    struct read_task *items;
    size_t count, capacity;
};
