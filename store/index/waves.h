/* A subagent is excluded with its session, and what a reader gave the archive cannot be taken back. So where history
 * has exclusions, a round is read in waves: a subagent that is to be archived waits until all above it were judged. */
#pragma once

#include "store/index/index.h"
#include "store/index/read_task.h"

struct waves {
    struct read_task *left; /* the round's tasks that are not done */
    size_t count;
    bool is_stuck; /* all of the last wave waited, as sessions do that name each other as parents */
};

/* The tasks to read now, which are borrowed. A reader may yet find that one has to wait. */
struct read_tasks wave_begin(struct index *index, struct waves *waves);
void wave_end(struct index *index, struct waves *waves);
