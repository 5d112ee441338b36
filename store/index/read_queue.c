#include "store/index/read_queue.h"

#include "store/git/commit_lookup.h"
#include "store/source/kit/foreign_db.h"
#include "store/util/thread.h"

#include <time.h>

enum {
    MOST_READERS = 8,
    WAITING_BYTES = 24 * 1024 * 1024, /* of deliveries that the writer has not taken */
    /* Of the files being read at once. Some formats are parsed whole, into a tree of several times their size. */
    READING_BYTES = 24 * 1024 * 1024,
    PATIENCE_NS = 20 * 1000 * 1000
};

/* What has been read of one task. */
struct tray {
    LIST(struct delivery) deliveries;
    size_t taken;
};

struct read_queue {
    struct index *index;
    struct read_tasks *tasks;
    LIST(pthread_t) readers;
    atomic_bool stopping;

    pthread_mutex_t lock;
    pthread_cond_t has_delivery, has_room;
    struct tray *trays;
    size_t next_to_read, next_to_write; /* places among the tasks */
    size_t waiting_bytes;
    int64_t reading_bytes;
};

/* One task while it is read. */
struct task_in_hand {
    struct read_queue *queue;
    size_t place;
    struct read_task *task;
    struct gathered gathered; /* since its last batch */
    struct admitter admitter;
};

void delivery_release(struct delivery *delivery)
{
    batch_release(&delivery->batch);
    gathered_release(&delivery->gathered);
    free(delivery->failure);
}

static size_t size_of(const struct delivery *delivery)
{
    const struct history *history = &delivery->batch.history;
    size_t records = history->calls.capacity * sizeof(struct call) + history->usage.capacity * sizeof(struct usage);
    return sizeof *delivery + history->arena.size + records + gathered_size(&delivery->gathered);
}

static bool is_empty(const struct tray *tray)
{
    return tray->taken == tray->deliveries.count;
}

/* However much is waiting, the reader that the writer waits for must go on. */
static bool may_read_on(const struct read_queue *queue, size_t place)
{
    return queue->waiting_bytes <= WAITING_BYTES || atomic_load(&queue->stopping) ||
           (place == queue->next_to_write && is_empty(&queue->trays[place]));
}

static void put(const struct task_in_hand *hand, const struct delivery *delivery)
{
    struct read_queue *queue = hand->queue;
    pthread_mutex_lock(&queue->lock);
    LIST_ADD(queue->trays[hand->place].deliveries, *delivery);
    queue->waiting_bytes += size_of(delivery);
    if (hand->place == queue->next_to_write)
        pthread_cond_signal(&queue->has_delivery);
    while (!delivery->failure && !delivery->batch.last && !may_read_on(queue, hand->place))
        pthread_cond_wait(&queue->has_room, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

static void put_batch(void *context, struct batch *batch)
{
    struct task_in_hand *hand = context;
    struct admission admission = admit_batch(&hand->admitter, batch);
    gather_batch(&hand->gathered, &batch->history);
    put(hand,
        &(struct delivery){.task = hand->task, .batch = *batch, .gathered = hand->gathered, .admission = admission});
    hand->gathered = (struct gathered){0};
}

static void hear_bulk(void *context, const struct call *call, enum bulk_kind kind, const char *text)
{
    (void)kind;
    gather_bulk(context, call->number, text);
}

static void read_one_task(struct read_queue *queue, size_t place)
{
    struct read_task *task = &queue->tasks->items[place];
    struct task_in_hand hand = {queue, place, task, .admitter = {.index = queue->index, .task = task}};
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
        put(&hand, &(struct delivery){.task = task, .failure = failure});
    admitter_release(&hand.admitter);
    gathered_release(&hand.gathered);
}

static bool has_work(const struct read_queue *queue)
{
    return queue->next_to_read < queue->tasks->count && !atomic_load(&queue->stopping);
}

/* No one file takes more than half, so that small ones are read beside it. */
static int64_t weight_of(const struct read_queue *queue, size_t place)
{
    return MIN(queue->tasks->items[place].size, READING_BYTES / 2 + 1);
}

static bool may_start_next(const struct read_queue *queue)
{
    size_t place = queue->next_to_read;
    return may_read_on(queue, place) && queue->reading_bytes + weight_of(queue, place) <= READING_BYTES;
}

static void *read_tasks_in_turn(void *context)
{
    struct read_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (has_work(queue)) {
        if (!may_start_next(queue)) {
            pthread_cond_wait(&queue->has_room, &queue->lock);
            continue;
        }
        size_t place = queue->next_to_read++;
        queue->reading_bytes += weight_of(queue, place);
        pthread_mutex_unlock(&queue->lock);
        read_one_task(queue, place);
        pthread_mutex_lock(&queue->lock);
        queue->reading_bytes -= weight_of(queue, place);
        pthread_cond_broadcast(&queue->has_room);
    }
    pthread_mutex_unlock(&queue->lock);
    foreign_db_close();
    return NULL;
}

struct read_queue *read_queue_start(struct index *index, struct read_tasks *tasks, int readers)
{
    struct read_queue *queue = xcalloc(1, sizeof *queue);
    queue->index = index;
    queue->tasks = tasks;
    queue->trays = xcalloc(tasks->count + 1, sizeof *queue->trays);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_delivery, NULL);
    pthread_cond_init(&queue->has_room, NULL);
    commit_lookup_hold();
    size_t wanted = (size_t)(readers ? readers : threads_for_this_machine(MOST_READERS));
    while (queue->readers.count < MIN(wanted, tasks->count))
        LIST_ADD(queue->readers, thread_start(read_tasks_in_turn, queue));
    return queue;
}

static void take_next(struct read_queue *queue, struct tray *tray, struct delivery *out)
{
    *out = tray->deliveries.items[tray->taken++];
    queue->waiting_bytes -= size_of(out);
    if (out->failure || out->batch.last) {
        LIST_RELEASE(tray->deliveries);
        queue->next_to_write++;
    }
    pthread_cond_broadcast(&queue->has_room);
}

bool read_queue_take(struct read_queue *queue, struct delivery *out)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE_NS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE_NS) % 1000000000;
    pthread_mutex_lock(&queue->lock);
    struct tray *tray = &queue->trays[queue->next_to_write];
    if (is_empty(tray))
        pthread_cond_timedwait(&queue->has_delivery, &queue->lock, &deadline);
    bool taken = !is_empty(tray);
    if (taken)
        take_next(queue, tray, out);
    pthread_mutex_unlock(&queue->lock);
    return taken;
}

void read_queue_stop(struct read_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    atomic_store(&queue->stopping, true);
    pthread_cond_broadcast(&queue->has_room);
    pthread_mutex_unlock(&queue->lock);
    LIST_EACH (const pthread_t, reader, queue->readers)
        pthread_join(*reader, NULL);
    commit_lookup_let_go();
    for (size_t place = queue->next_to_write; place < queue->next_to_read; place++) {
        struct tray *tray = &queue->trays[place];
        while (!is_empty(tray))
            delivery_release(&tray->deliveries.items[tray->taken++]);
        LIST_RELEASE(tray->deliveries);
    }
    pthread_cond_destroy(&queue->has_delivery);
    pthread_cond_destroy(&queue->has_room);
    pthread_mutex_destroy(&queue->lock);
    LIST_RELEASE(queue->readers);
    free(queue->trays);
    free(queue);
}
