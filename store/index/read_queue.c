#include "store/index/read_queue.h"

#include "store/source/kit/foreign_db.h"
#include "store/util/thread.h"

#include <time.h>

enum {
    QUEUE_BYTES = 32 * 1024 * 1024,
    QUEUE_LENGTH = 1024,
    PATIENCE_NS = 20 * 1000 * 1000
};

struct read_queue {
    struct read_tasks *tasks;
    pthread_t thread;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    struct delivery deliveries[QUEUE_LENGTH];
    size_t head, length, bytes;
};

/* One task while it is read. */
struct task_in_hand {
    struct read_queue *queue;
    struct read_task *task;
    struct gathered gathered; /* since its last batch */
};

static size_t size_of(const struct delivery *delivery)
{
    return delivery->batch.history.arena.size + gathered_size(&delivery->gathered);
}

static void put(struct read_queue *queue, const struct delivery *delivery)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->length == QUEUE_LENGTH || queue->bytes > QUEUE_BYTES)
        pthread_cond_wait(&queue->moved, &queue->lock);
    queue->deliveries[(queue->head + queue->length++) % QUEUE_LENGTH] = *delivery;
    queue->bytes += size_of(delivery);
    pthread_cond_broadcast(&queue->moved);
    pthread_mutex_unlock(&queue->lock);
}

static void put_batch(void *context, struct batch *batch)
{
    struct task_in_hand *hand = context;
    gather_batch(&hand->gathered, &batch->history);
    put(hand->queue, &(struct delivery){.task = hand->task, .batch = *batch, .gathered = hand->gathered});
    hand->gathered = (struct gathered){0};
}

static void hear_bulk(void *context, const struct call *call, enum bulk_kind kind, const char *text)
{
    (void)kind;
    gather_bulk(context, call->number, text);
}

static void read_one_task(struct read_queue *queue, struct read_task *task)
{
    struct task_in_hand hand = {.queue = queue, .task = task};
    struct read_request request = {.unit = task->unit,
                                   .detail = task->to_archive ? DETAIL_EDITS : DETAIL_INDEX,
                                   .foreign = &task->lost,
                                   .state = task->state,
                                   .seen = &task->seen,
                                   .cancel = &queue->stopping,
                                   .bulk = {hear_bulk, &hand.gathered},
                                   .on_batch = put_batch,
                                   .context = &hand};
    struct error *failure = xcalloc(1, sizeof *failure);
    if (source_read(&request, failure))
        free(failure);
    else
        put(queue, &(struct delivery){.task = task, .failure = failure});
    gathered_release(&hand.gathered);
}

static void *read_each_task(void *context)
{
    struct read_queue *queue = context;
    for (size_t i = 0; i < queue->tasks->count && !atomic_load(&queue->stopping); i++)
        read_one_task(queue, &queue->tasks->items[i]);
    foreign_db_close();
    put(queue, &(struct delivery){0});
    return NULL;
}

struct read_queue *read_queue_start(struct read_tasks *tasks)
{
    struct read_queue *queue = xcalloc(1, sizeof *queue);
    queue->tasks = tasks;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->moved, NULL);
    queue->thread = thread_start(read_each_task, queue);
    return queue;
}

bool read_queue_take(struct read_queue *queue, struct delivery *out)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE_NS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE_NS) % 1000000000;
    pthread_mutex_lock(&queue->lock);
    if (!queue->length)
        pthread_cond_timedwait(&queue->moved, &queue->lock, &deadline);
    bool taken = queue->length > 0;
    if (taken) {
        *out = queue->deliveries[queue->head];
        queue->head = (queue->head + 1) % QUEUE_LENGTH;
        queue->length--;
        queue->bytes -= size_of(out);
        pthread_cond_broadcast(&queue->moved);
    }
    pthread_mutex_unlock(&queue->lock);
    return taken;
}

void read_queue_stop(struct read_queue *queue)
{
    atomic_store(&queue->stopping, true);
    /* The thread's last delivery has no task. */
    for (bool ended = false; !ended;) {
        struct delivery delivery;
        if (!read_queue_take(queue, &delivery))
            continue;
        ended = !delivery.task;
        batch_release(&delivery.batch);
        gathered_release(&delivery.gathered);
        free(delivery.failure);
    }
    pthread_join(queue->thread, NULL);
    pthread_cond_destroy(&queue->moved);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}
