#include "store/util/stat_many.h"

#include "store/util/memory.h"
#include "store/util/thread.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 4,
    PATHS_WORTH_A_THREAD = 200
};

struct shared_paths {
    struct path_status *items;
    size_t count;
    atomic_size_t next;
};

void stat_one(struct path_status *item)
{
    item->failure = stat(item->path, &item->status) == 0 ? 0 : errno;
}

static void *stat_in_turn(void *context)
{
    struct shared_paths *paths = context;
    for (size_t at; (at = atomic_fetch_add(&paths->next, 1)) < paths->count;)
        stat_one(&paths->items[at]);
    return NULL;
}

void stat_many(struct path_status *items, size_t count)
{
    struct shared_paths paths = {items, count, 0};
    size_t threads = MIN((size_t)threads_for_this_machine(MOST_THREADS), count / PATHS_WORTH_A_THREAD);
    pthread_t helpers[MOST_THREADS];
    for (size_t i = 1; i < threads; i++)
        helpers[i] = thread_start(stat_in_turn, &paths);
    stat_in_turn(&paths);
    for (size_t i = 1; i < threads; i++)
        pthread_join(helpers[i], NULL);
}
