#include "ui/core/jobs.h"

#include "store/index/refresh.h"
#include "store/util/thread.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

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
    ino_t index_file;
};

struct jobs {
    const struct settings *settings;
    void (*wake)(void);
    pthread_mutex_t lock;       /* over the lanes' queues and `ending` */
    pthread_mutex_t index_lock; /* over creating and discarding the index */
    bool ending;
    struct worker workers[LANE_COUNT];
    LIST(struct lane_job *) open; /* the input thread's: started and not yet delivered */
};

static ino_t index_file(const struct settings *settings)
{
    struct stat status;
    return stat(settings->index_path, &status) == 0 ? status.st_ino : 0;
}

static void close_query(struct worker *worker)
{
    if (worker->query)
        query_close(worker->query);
    worker->query = NULL;
}

/* Any daybook may replace the index, and a connection would go on reading the file that is gone. */
static bool open_query(struct worker *worker, struct lane_job *job)
{
    const struct settings *settings = worker->jobs->settings;
    if (worker->query && worker->index_file == index_file(settings))
        return true;
    close_query(worker);
    pthread_mutex_lock(&worker->jobs->index_lock);
    ino_t found = index_file(settings);
    bool ready = index_prepare(settings, &job->error);
    worker->index_file = index_file(settings);
    if (ready && worker->index_file != found)
        job->loss = found ? INDEX_DAMAGED : INDEX_MISSING;
    worker->query = ready ? query_open(settings, &job->error) : NULL;
    pthread_mutex_unlock(&worker->jobs->index_lock);
    return worker->query != NULL;
}

static void run_job(struct worker *worker, struct lane_job *job)
{
    if (open_query(worker, job)) {
        query_set_cancel(worker->query, &job->cancel);
        job->ok = job->ops->run(job->data, worker->query, &job->error);
        query_set_cancel(worker->query, NULL);
    }
    const struct settings *settings = worker->jobs->settings;
    if (job->ok || job->error.kind != ERROR_CORRUPT || job->ops->lane == LANE_WRITE)
        return;
    pthread_mutex_lock(&worker->jobs->index_lock);
    bool still_there = worker->index_file == index_file(settings);
    close_query(worker);
    if (still_there) {
        index_discard(settings);
        job->loss = INDEX_DAMAGED;
    }
    pthread_mutex_unlock(&worker->jobs->index_lock);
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
        bool wanted = !atomic_load(&job->cancel) || job->loss;
        atomic_store(&job->finished, true);
        if (wanted)
            worker->jobs->wake();
    }
    close_query(worker);
    return NULL;
}

struct jobs *jobs_new(const struct settings *settings, void (*wake)(void))
{
    struct jobs *jobs = xcalloc(1, sizeof *jobs);
    jobs->settings = settings;
    jobs->wake = wake;
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_mutex_init(&jobs->index_lock, NULL);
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
    pthread_cond_signal(&worker->has_work);
    if (!worker->started)
        worker->thread = thread_start(work, worker);
    worker->started = true;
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

bool jobs_pending(const struct jobs *jobs, const struct view *view, const struct job_ops *ops)
{
    LIST_EACH (struct lane_job *, job, jobs->open)
        if ((*job)->view == view && (ops ? (*job)->ops == ops : (*job)->ops->lane != LANE_SLOW))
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
        if (job->view)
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
    pthread_mutex_destroy(&jobs->index_lock);
    free(jobs);
}
