/* Compares what discovery found with what the index has. */
#pragma once

#include "store/index/index.h"
#include "store/index/read_task.h"
#include "store/source/kit/discovery.h"

/* Keys of units that the discovery lacks. */
struct absent {
    struct numbers not_found;
    struct numbers gone; /* those of them that are not merely out of reach */
};

/* The sessions that are new or changed, newest first. Those whose place among the units is in `failed` are
 * left out. `absent` may be NULL, and gets the keys of those that no source holds any more. */
void plan_read_tasks(struct index *index, struct discovery *discovery, const struct map *failed,
                     struct read_tasks *tasks, struct absent *absent);
void read_tasks_release(struct read_tasks *tasks);
