#include "store/live/lookout.h"

#include "store/index/watch.h"
#include "store/live/alerts.h"
#include "store/live/machines.h"
#include "store/util/file.h"
#include "store/util/process.h"
#include "store/util/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* No file tells of a kill, so while agents run it glances at what the last look rested on: a stat for each file, and a
 * signal 0 for each process. It looks in full when that has changed, and now and then in case it missed something. */
enum {
    GLANCE_MS = 500,
    SAFETY_MS = 15 * 1000,
    /* Where looking is slow, as with ps and lsof, these bound its share of the time. */
    REST_PER_LOOK = 3,
    SAFETY_PER_LOOK = 300,
    /* A restless answer can change with no file changing, and an approval may wait all night. Once no file has changed
     * for so many looks, they come more slowly. */
    EAGER_LOOKS = 10,
    RESTLESS_MS = 1000,
    RESTLESS_PER_LOOK = 20
};

/* The thread compares with the last one while the browser draws it. */
struct shared_roll {
    struct roll_call roll;
    atomic_int holders;
};

struct lookout {
    const struct settings *settings;
    void (*wake)(void);
    pthread_t thread;
    int requests[2];
    atomic_bool stopping;
    pthread_mutex_t lock;
    struct lookout_news news;
    /* The thread's own. */
    struct query *query;
    struct shared_roll *last;
    uint64_t digest;
    struct alert_memory memory;
};

void lookout_let_go(struct roll_call *roll)
{
    struct shared_roll *shared = (struct shared_roll *)roll;
    if (shared && atomic_fetch_sub(&shared->holders, 1) == 1) {
        roll_call_release(roll);
        free(shared);
    }
}

static uint64_t digest_of_list(const struct attendees *attendees, uint64_t digest)
{
    LIST_EACH (const struct attendee, attendee, *attendees) {
        const struct life *life = &attendee->life;
        const struct session *session = &attendee->session;
        const char *const texts[] = {life->id,        life->detail, session->title,   session->repository,
                                     session->branch, session->cwd, attendee->pane.id};
        /* A process's start is known only roughly, and not the same at each look. */
        const int64_t numbers[] = {life->state, life->guessed,     life->since_ms / SECOND_MS, life->until_ms,
                                   life->pid,   life->pid_guessed, life->context_tokens,       session->key};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            digest = hash_mix(digest, hash_text(texts[i]));
        digest = hash_bytes(numbers, sizeof numbers, digest);
    }
    return digest;
}

static void publish(struct lookout *lookout, struct shared_roll *fresh)
{
    const struct roll_call *roll = &fresh->roll, nothing = {0};
    struct alerts alerts = {0};
    struct error failure = {0};
    alerts_find(&lookout->memory, lookout->settings, lookout->last ? &lookout->last->roll : &nothing, roll, &alerts);
    LIST_EACH (const struct alert, alert, alerts)
        alert_send(&lookout->memory, lookout->settings, alert, &failure);

    uint64_t digest = digest_of_list(&roll->cut_off, digest_of_list(&roll->running, roll->unseen.count));
    if (digest != lookout->digest || alerts.count) {
        lookout->digest = digest;
        atomic_fetch_add(&fresh->holders, 1);
        pthread_mutex_lock(&lookout->lock);
        struct lookout_news *news = &lookout->news;
        lookout_let_go(news->roll);
        news->roll = &fresh->roll;
        LIST_EACH (const struct alert, alert, alerts)
            ++*(alert->kind == ALERT_WAITING ? &news->waiting : &news->finished);
        if (failure.kind)
            news->error = failure;
        pthread_mutex_unlock(&lookout->lock);
        lookout->wake();
    }
    LIST_RELEASE(alerts);
}

/* A missing or damaged index is for the browser's own jobs to find and mend. Until then this fails. */
static bool look(struct lookout *lookout)
{
    if (lookout->query && query_index_is_gone(lookout->query)) {
        query_close(lookout->query);
        lookout->query = NULL;
    }
    if (!lookout->query && !(lookout->query = query_open(lookout->settings, NULL)))
        return false;
    struct shared_roll *fresh = xcalloc(1, sizeof *fresh);
    atomic_init(&fresh->holders, 1);
    if (!roll_call_take(lookout->query, ROLL_CALL_CUT_OFF, &fresh->roll, NULL)) {
        lookout_let_go(&fresh->roll);
        query_close(lookout->query);
        lookout->query = NULL;
        return false;
    }
    publish(lookout, fresh);
    lookout_let_go(lookout->last ? &lookout->last->roll : NULL);
    lookout->last = fresh;
    return true;
}

/* True if a request ended the sleep. */
static bool sleep_for(struct lookout *lookout, int64_t ms)
{
    return poll(&(struct pollfd){lookout->requests[0], POLLIN, 0}, 1, (int)ms) > 0;
}

static bool still_holds(const struct roll_call *roll)
{
    if (look_stamp(&roll->watched) != roll->watched_stamp)
        return false;
    LIST_EACH (const struct attendee, attendee, roll->running)
        if (attendee->life.until_ms && attendee->life.until_ms <= time_now())
            return false;
    LIST_EACH (const int64_t, pid, roll->pids)
        if (!machine_recording() && kill((pid_t)*pid, 0) != 0 && errno == ESRCH)
            return false;
    return true;
}

static void wait_for_change(struct lookout *lookout, struct watch *watch, int64_t look_ms)
{
    const struct roll_call *roll = &lookout->last->roll;
    if (!roll->pids.count) {
        watch_add(watch, &(struct watch_list){.folders = roll->watched});
        if (still_holds(roll))
            watch_wait(watch, lookout->requests[0]);
        return;
    }
    int64_t left_ms =
        roll->restless ? MAX(RESTLESS_MS, RESTLESS_PER_LOOK * look_ms) : MAX(SAFETY_MS, SAFETY_PER_LOOK * look_ms);
    for (; left_ms > 0; left_ms -= GLANCE_MS)
        if (!still_holds(roll) || sleep_for(lookout, GLANCE_MS))
            return;
}

static void *keep_watch(void *context)
{
    struct lookout *lookout = context;
    struct watch *watch = watch_new();
    uint64_t stamp = 0;
    int64_t quiet_looks = 0;
    while (!atomic_load(&lookout->stopping)) {
        for (char requests[64]; read(lookout->requests[0], requests, sizeof requests) > 0;) {
        }
        if (atomic_load(&lookout->stopping))
            break;
        int64_t started_us = time_monotonic_us();
        bool ok = look(lookout);
        int64_t look_ms = (time_monotonic_us() - started_us) / 1000;
        sleep_for(lookout, MAX(GLANCE_MS, REST_PER_LOOK * look_ms));
        /* A client makes its file a moment before it locks it, so a change takes a second look. */
        quiet_looks = ok && lookout->last->roll.watched_stamp == stamp ? quiet_looks + 1 : 0;
        if (quiet_looks && (!lookout->last->roll.restless || quiet_looks >= EAGER_LOOKS))
            wait_for_change(lookout, watch, look_ms);
        stamp = ok ? lookout->last->roll.watched_stamp : 0;
    }
    watch_free(watch);
    return NULL;
}

struct lookout *lookout_start(const struct settings *settings, void (*wake)(void))
{
    struct lookout *lookout = xcalloc(1, sizeof *lookout);
    lookout->settings = settings;
    lookout->wake = wake;
    if (!process_pipe(lookout->requests))
        out_of_memory();
    fcntl(lookout->requests[0], F_SETFL, O_NONBLOCK);
    fcntl(lookout->requests[1], F_SETFL, O_NONBLOCK);
    pthread_mutex_init(&lookout->lock, NULL);
    lookout->thread = thread_start(keep_watch, lookout);
    return lookout;
}

void lookout_notice_index(struct lookout *lookout)
{
    file_write_all(lookout->requests[1], "!", 1);
}

struct lookout_news lookout_news(struct lookout *lookout)
{
    pthread_mutex_lock(&lookout->lock);
    struct lookout_news news = lookout->news;
    lookout->news = (struct lookout_news){0};
    pthread_mutex_unlock(&lookout->lock);
    return news;
}

void lookout_stop(struct lookout *lookout)
{
    atomic_store(&lookout->stopping, true);
    lookout_notice_index(lookout);
    pthread_join(lookout->thread, NULL);
    close(lookout->requests[0]);
    close(lookout->requests[1]);
    pthread_mutex_destroy(&lookout->lock);
    lookout_let_go(lookout->news.roll);
    lookout_let_go(lookout->last ? &lookout->last->roll : NULL);
    query_close(lookout->query);
    alert_memory_release(&lookout->memory);
    free(lookout);
}
