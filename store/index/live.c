#include "store/index/live.h"

#include "store/index/watch.h"
#include "store/util/file.h"
#include "store/util/process.h"
#include "store/util/thread.h"
#include "store/util/timestamp.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* An agent at work writes many times a second, so refreshes rest in between. */
enum {
    SHORTEST_REST_MS = 200,
    LONGEST_REST_MS = 800,
    REST_AFTER_FAILURE_MS = 5000,
    PROGRESS_INTERVAL_US = 100 * 1000
};

struct live {
    const struct settings *settings;
    void (*on_change)(void *context);
    void *context;
    pthread_t thread;
    int wake[2];
    atomic_bool stopping, force_wanted, asked;
    pthread_mutex_t lock;
    struct live_status status;
    /* The thread's own. */
    struct live_status draft;
    int64_t generation, next_report_us;
};

static void publish(struct live *live)
{
    pthread_mutex_lock(&live->lock);
    live->status = live->draft;
    pthread_mutex_unlock(&live->lock);
    live->on_change(live->context);
}

static void note_progress(void *context, const struct refresh_progress *progress)
{
    struct live *live = context;
    if (!progress->committed && time_monotonic_us() < live->next_report_us)
        return;
    live->next_report_us = time_monotonic_us() + PROGRESS_INTERVAL_US;
    live->draft.refreshing = true;
    live->draft.progress = *progress;
    live->draft.changes += progress->committed;
    publish(live);
}

/* True if it must run again without waiting for a change. */
static bool refresh_once(struct live *live, struct watch *watch)
{
    struct refresh_options options = {.force = atomic_exchange(&live->force_wanted, false),
                                      .cancel = &live->stopping,
                                      .for_watching = true,
                                      .on_progress = note_progress,
                                      .context = live};
    struct refresh_result result;
    struct error failure = {0};
    /* One that nobody asked for and that finds nothing passes unseen. */
    if (atomic_exchange(&live->asked, false)) {
        live->draft.refreshing = true;
        publish(live);
    }
    uint64_t changes = live->draft.changes;
    live->next_report_us = time_monotonic_us() + PROGRESS_INTERVAL_US;
    bool ok = index_refresh(live->settings, &options, &result, &failure);
    bool moved = ok && result.generation != live->generation;
    live->generation = ok ? result.generation : live->generation;
    if (live->draft.refreshing || moved || failure.kind != live->draft.error.kind) {
        live->draft = (struct live_status){.finished_once = true,
                                           .changes = MAX(live->draft.changes, changes + moved),
                                           .error = ok ? (struct error){0} : failure};
        publish(live);
    }
    bool again = !atomic_load(&live->stopping) && (watch_add(watch, &result.watched) || !ok);
    refresh_result_release(&result);
    return again;
}

static void *keep_fresh(void *context)
{
    struct live *live = context;
    struct watch *watch = watch_new();
    while (!atomic_load(&live->stopping)) {
        int64_t started_us = time_monotonic_us();
        bool again = refresh_once(live, watch);
        int64_t rest_ms = MIN(MAX(3 * (time_monotonic_us() - started_us) / 1000, SHORTEST_REST_MS), LONGEST_REST_MS);
        poll(&(struct pollfd){live->wake[0], POLLIN, 0}, 1,
             live->draft.error.kind ? REST_AFTER_FAILURE_MS : (int)rest_ms);
        if (!again)
            watch_wait(watch, live->wake[0]);
        for (char requests[64]; read(live->wake[0], requests, sizeof requests) > 0;) {
        }
    }
    watch_free(watch);
    return NULL;
}

struct live *live_start(const struct settings *settings, void (*on_change)(void *context), void *context)
{
    struct live *live = xcalloc(1, sizeof *live);
    live->settings = settings;
    live->on_change = on_change;
    live->context = context;
    live->status.refreshing = live->draft.refreshing = true;
    if (!process_pipe(live->wake))
        out_of_memory();
    fcntl(live->wake[0], F_SETFL, O_NONBLOCK);
    fcntl(live->wake[1], F_SETFL, O_NONBLOCK);
    pthread_mutex_init(&live->lock, NULL);
    live->thread = thread_start(keep_fresh, live);
    return live;
}

void live_request(struct live *live, bool force)
{
    if (force)
        atomic_store(&live->force_wanted, true);
    atomic_store(&live->asked, true);
    file_write_all(live->wake[1], "!", 1);
}

struct live_status live_status(struct live *live)
{
    pthread_mutex_lock(&live->lock);
    struct live_status status = live->status;
    pthread_mutex_unlock(&live->lock);
    return status;
}

void live_stop(struct live *live)
{
    if (!live)
        return;
    atomic_store(&live->stopping, true);
    live_request(live, false);
    pthread_join(live->thread, NULL);
    close(live->wake[0]);
    close(live->wake[1]);
    pthread_mutex_destroy(&live->lock);
    free(live);
}
