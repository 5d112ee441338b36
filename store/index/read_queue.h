/* Reads the tasks' sessions on a pool of threads, while the caller writes what was read. Deliveries come in the order
 * of the tasks, so the index is the same however many readers there are. */
#pragma once

#include "store/index/admission.h"
#include "store/index/gathering.h"

struct delivery {
    struct read_task *task;
    struct batch batch;
    struct gathered gathered;
    struct admission admission;
    struct error *failure; /* in place of a batch, ending the task */
};

struct read_queue;

/* With `readers` 0, as many as suit the machine. */
struct read_queue *read_queue_start(struct index *index, struct read_tasks *tasks, int readers);
/* False if nothing came within a few milliseconds, so that the caller can look up. */
bool read_queue_take(struct read_queue *queue, struct delivery *out);
void delivery_release(struct delivery *delivery);
/* Stops it wherever it is. */
void read_queue_stop(struct read_queue *queue);
