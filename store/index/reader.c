#include "store/index/reader.h"

#include "store/source/kit/foreign_db.h"
#include "store/util/thread.h"

#include <time.h>

enum {
    QUEUE_BYTES = 32 * 1024 * 1024,
    QUEUE_LENGTH = 1024,
    PATIENCE_NS = 20 * 1000 * 1000
};

struct reader {
    struct jobs *jobs;
    struct job *job; /* being read */
    pthread_t thread;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    struct delivery queue[QUEUE_LENGTH];
    size_t head, length, bytes;
};

static void put(struct reader *reader, const struct delivery *delivery)
{
    pthread_mutex_lock(&reader->lock);
    while (reader->length == QUEUE_LENGTH || reader->bytes > QUEUE_BYTES)
        pthread_cond_wait(&reader->moved, &reader->lock);
    reader->queue[(reader->head + reader->length++) % QUEUE_LENGTH] = *delivery;
    reader->bytes += delivery->batch.history.arena.size;
    pthread_cond_broadcast(&reader->moved);
    pthread_mutex_unlock(&reader->lock);
}

static void put_batch(void *context, struct batch *batch)
{
    struct reader *reader = context;
    put(reader, &(struct delivery){.job = reader->job, .batch = *batch});
}

static void *read_jobs(void *context)
{
    struct reader *reader = context;
    for (size_t i = 0; i < reader->jobs->count && !atomic_load(&reader->stopping); i++) {
        struct job *job = reader->job = &reader->jobs->items[i];
        struct read_request request = {.unit = job->unit,
                                       .detail = job->to_archive ? DETAIL_EDITS : DETAIL_INDEX,
                                       .foreign = &job->lost,
                                       .state = job->state,
                                       .seen = &job->seen,
                                       .cancel = &reader->stopping,
                                       .on_batch = put_batch,
                                       .context = reader};
        struct error *failure = xcalloc(1, sizeof *failure);
        if (source_read(&request, failure))
            free(failure);
        else
            put(reader, &(struct delivery){.job = job, .failure = failure});
    }
    foreign_db_close();
    put(reader, &(struct delivery){0});
    return NULL;
}

struct reader *reader_start(struct jobs *jobs)
{
    struct reader *reader = xcalloc(1, sizeof *reader);
    reader->jobs = jobs;
    pthread_mutex_init(&reader->lock, NULL);
    pthread_cond_init(&reader->moved, NULL);
    reader->thread = thread_start(read_jobs, reader);
    return reader;
}

bool reader_take(struct reader *reader, struct delivery *out)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE_NS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE_NS) % 1000000000;
    pthread_mutex_lock(&reader->lock);
    if (!reader->length)
        pthread_cond_timedwait(&reader->moved, &reader->lock, &deadline);
    bool taken = reader->length > 0;
    if (taken) {
        *out = reader->queue[reader->head];
        reader->head = (reader->head + 1) % QUEUE_LENGTH;
        reader->length--;
        reader->bytes -= out->batch.history.arena.size;
        pthread_cond_broadcast(&reader->moved);
    }
    pthread_mutex_unlock(&reader->lock);
    return taken;
}

void reader_stop(struct reader *reader)
{
    atomic_store(&reader->stopping, true);
    /* The thread's last delivery has no job. */
    for (bool ended = false; !ended;) {
        struct delivery delivery;
        if (!reader_take(reader, &delivery))
            continue;
        ended = !delivery.job;
        batch_release(&delivery.batch);
        free(delivery.failure);
    }
    pthread_join(reader->thread, NULL);
    pthread_cond_destroy(&reader->moved);
    pthread_mutex_destroy(&reader->lock);
    free(reader);
}
