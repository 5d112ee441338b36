/* Reads the tasks' sessions on a thread of its own, in order, while the caller writes what was read. */
#pragma once

#include "store/index/gathering.h"
#include "store/index/read_task.h"

struct delivery {
    struct read_task *task;
    struct batch batch;       /* the caller's to release */
    struct gathered gathered; /* likewise */
    struct error *failure;    /* in place of a batch, ending the task; the caller's to free */
};

struct read_queue;

struct read_queue *read_queue_start(struct read_tasks *tasks);
/* False if nothing came within a few milliseconds, so that the caller can look up. */
bool read_queue_take(struct read_queue *queue, struct delivery *out);
/* Stops it wherever it is. */
void read_queue_stop(struct read_queue *queue);
