/* Reads the jobs' sessions on a thread of its own, in order, while the caller writes what was read. */
#pragma once

#include "store/index/job.h"

struct delivery {
    struct job *job;
    struct batch batch;    /* the caller's to release */
    struct error *failure; /* in place of a batch, ending the job; the caller's to free */
};

struct reader;

struct reader *reader_start(struct jobs *jobs);
/* False if nothing came within a few milliseconds, so that the caller can look up. */
bool reader_take(struct reader *reader, struct delivery *out);
/* Stops it wherever it is. */
void reader_stop(struct reader *reader);
