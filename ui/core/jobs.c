#include "ui/core/jobs.h"

#include "store/util/thread.h"

#include <pthread.h>
#include <string.h>

struct lane_job {
    const struct job_ops *ops;
    struct view *view; /* NULL once nobody wants its answer */
    void *data;
    atomic_bool cancel, finished;
    bool ok;
    enum index_loss loss;
    struct error error;
    struct lane_job *next_waiting;
};

struct worker {
    struct jobs *jobs;
    pthread_t thread;
    bool started;
    pthread_cond_t has_work;
    struct lane_job *waiting;
    struct query *query;
};

struct jobs {
    const struct settings *settings;
    void (*wake)(void);
    pthread_mutex_t lock; /* over the lanes' queues and `ending` */
    bool ending;
    bool is_paused; /* the input thread's */
    struct worker workers[LANE_COUNT];
    LIST(struct lane_job *) open; /* the input thread's: started and not yet delivered */
};

static void run_job(struct worker *worker, struct lane_job *job)
{
    const struct settings *settings = worker->jobs->settings;
    if (history_open_as_is(settings, &worker->query, &job->loss, &job->error)) {
        query_set_cancel(worker->query, &job->cancel);
        job->ok = job->ops->run(job->data, worker->query, &job->error);
        query_set_cancel(worker->query, NULL);
    }
    if (!job->ok && history_recover(settings, &worker->query, &job->error))
        job->loss = INDEX_DAMAGED;
}

static struct lane_job *next_job(struct worker *worker)
{
    pthread_mutex_lock(&worker->jobs->lock);
    while (!worker->waiting && !worker->jobs->ending)
        pthread_cond_wait(&worker->has_work, &worker->jobs->lock);
    struct lane_job *job = worker->waiting;
    if (job)
        worker->waiting = job->next_waiting;
    pthread_mutex_unlock(&worker->jobs->lock);
    return job;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (struct lane_job *job; (job = next_job(worker));) {
        if (!atomic_load(&job->cancel))
            run_job(worker, job);
        bool wanted = (job->ops->done && !atomic_load(&job->cancel)) || job->loss;
        atomic_store(&job->finished, true);
        if (wanted)
            worker->jobs->wake();
    }
    query_close(worker->query);
    return NULL;
}

struct jobs *jobs_new(const struct settings *settings, void (*wake)(void))
{
    struct jobs *jobs = xcalloc(1, sizeof *jobs);
    jobs->settings = settings;
    jobs->wake = wake;
    pthread_mutex_init(&jobs->lock, NULL);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        jobs->workers[lane].jobs = jobs;
        pthread_cond_init(&jobs->workers[lane].has_work, NULL);
    }
    return jobs;
}

void jobs_start(struct jobs *jobs, struct view *view, const struct job_ops *ops, const void *data)
{
    if (ops->lane != LANE_WRITE)
        jobs_cancel(jobs, view, ops);
    struct lane_job *job = xcalloc(1, sizeof *job);
    job->ops = ops;
    job->view = view;
    job->data = memcpy(xmalloc(ops->size), data, ops->size);
    LIST_ADD(jobs->open, job);
    struct worker *worker = &jobs->workers[ops->lane];
    pthread_mutex_lock(&jobs->lock);
    struct lane_job **last = &worker->waiting;
    while (*last)
        last = &(*last)->next_waiting;
    *last = job;
    pthread_mutex_unlock(&jobs->lock);
    if (!jobs->is_paused)
        pthread_cond_signal(&worker->has_work);
    if (!worker->started)
        worker->thread = thread_start(work, worker);
    worker->started = true;
}

void jobs_pause(struct jobs *jobs)
{
    jobs->is_paused = true;
}

void jobs_resume(struct jobs *jobs)
{
    jobs->is_paused = false;
    LIST_EACH (struct lane_job *, job, jobs->open)
        pthread_cond_signal(&jobs->workers[(*job)->ops->lane].has_work);
}

static void abandon(struct lane_job *job)
{
    job->view = NULL;
    atomic_store(&job->cancel, job->ops->lane != LANE_WRITE);
}

void jobs_cancel(struct jobs *jobs, const struct view *view, const struct job_ops *ops)
{
    LIST_EACH (struct lane_job *, job, jobs->open)
        if ((*job)->view == view && (!ops || (*job)->ops == ops))
            abandon(*job);
}

static bool is_waited_for(const struct job_ops *ops)
{
    return ops->done && ops->lane != LANE_SLOW && ops->lane != LANE_CHORES;
}

bool jobs_pending(const struct jobs *jobs, const struct view *view, const struct job_ops *ops)
{
    LIST_EACH (struct lane_job *, job, jobs->open)
        if ((*job)->view == view && (ops ? (*job)->ops == ops : is_waited_for((*job)->ops)))
            return true;
    return false;
}

enum index_loss jobs_deliver(struct jobs *jobs)
{
    enum index_loss loss = INDEX_KEPT;
    for (size_t i = 0; i < jobs->open.count;) {
        struct lane_job *job = jobs->open.items[i];
        if (!atomic_load(&job->finished)) {
            i++;
            continue;
        }
        memmove(jobs->open.items + i, jobs->open.items + i + 1, (--jobs->open.count - i) * sizeof *jobs->open.items);
        loss = MAX(loss, job->loss);
        if (job->view && job->ops->done)
            job->ops->done(job->view, job->data, job->ok ? NULL : &job->error);
        if (job->ops->release)
            job->ops->release(job->data);
        free(job->data);
        free(job);
    }
    return loss;
}

void jobs_free(struct jobs *jobs)
{
    LIST_EACH (struct lane_job *, job, jobs->open)
        abandon(*job);
    pthread_mutex_lock(&jobs->lock);
    jobs->ending = true;
    pthread_mutex_unlock(&jobs->lock);
    for (struct worker *worker = jobs->workers; worker < jobs->workers + LANE_COUNT; worker++) {
        pthread_cond_signal(&worker->has_work);
        if (worker->started)
            pthread_join(worker->thread, NULL);
        pthread_cond_destroy(&worker->has_work);
    }
    jobs_deliver(jobs);
    LIST_RELEASE(jobs->open);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
}
