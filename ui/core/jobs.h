/* Work that must not hold up the keyboard. Each lane is a thread with a query of its own, and runs its jobs in turn. */
#pragma once

#include "store/ops/opening.h"

enum lane {
    LANE_SEARCH,
    LANE_READER,
    LANE_REPORT,
    LANE_SLOW, /* git, gh */
    LANE_SQL,
    LANE_CHORES, /* what nobody waits for */
    LANE_WRITE,  /* what the user asked to be saved: never cancelled, and finished before daybook ends */
    LANE_COUNT,
};

struct view;

/* A job's data is one struct that holds what it needs and what it finds. */
struct job_ops {
    enum lane lane;
    size_t size; /* of that struct */
    /* On the lane's thread, so it must touch nothing of the view's. query_cancel_flag(query) tells when to stop. */
    bool (*run)(void *data, struct query *query, struct error *err);
    /* On the input thread, unless the job was cancelled. `err` is NULL on success. To keep something of `data`, move it
     * out and zero it there. NULL for a job that has no answer, whose end draws no frame. */
    void (*done)(struct view *view, void *data, const struct error *err);
    /* On the input thread, always and last. Frees what `data` holds, not `data` itself. May be NULL. */
    void (*release)(void *data);
};

struct jobs;

/* `wake` is called from a lane when there is something to deliver. */
struct jobs *jobs_new(const struct settings *settings, void (*wake)(void));
/* Copies `data`, and cancels the view's earlier job of this kind. */
void jobs_start(struct jobs *jobs, struct view *view, const struct job_ops *ops, const void *data);
/* In between, a job that is started wakes no lane. */
void jobs_pause(struct jobs *jobs);
void jobs_resume(struct jobs *jobs);
/* With `ops` NULL, all of the view's. Its writes still happen, but it is not told. */
void jobs_cancel(struct jobs *jobs, const struct view *view, const struct job_ops *ops);
/* Whether an answer is still to come: of this kind, or with NULL of any kind outside LANE_SLOW and LANE_CHORES. */
bool jobs_pending(const struct jobs *jobs, const struct view *view, const struct job_ops *ops);
/* Calls `done` for those that have finished, and gives the worst that they found of the index. */
enum index_loss jobs_deliver(struct jobs *jobs);
void jobs_free(struct jobs *jobs);
