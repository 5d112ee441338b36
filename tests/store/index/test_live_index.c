#include "tests/support/support.h"

#include "store/index/live.h"
#include "store/query/search/search.h"
#include "store/util/file.h"
#include "store/util/process.h"
#include "store/util/thread.h"
#include "tests/support/made_up.h"

#include <poll.h>
#include <unistd.h>

/* Well under the minute after which a refresh runs unasked, so only a watch can pass. */
enum {
    HUNG_MS = 40 * 1000
};

static int changed[2];

static void note_change(void *context)
{
    (void)context;
    file_write_all(changed[1], "!", 1);
}

static void stop(void *live)
{
    live_stop(live);
    close(changed[0]);
    close(changed[1]);
}

static struct live *start(void)
{
    assert_true(process_pipe(changed));
    struct live *live = live_start(test_settings(), note_change, NULL);
    at_test_end(stop, live);
    return live;
}

static size_t found(const char *text)
{
    struct search_result result = {0};
    struct query *query = query_open(test_settings(), NULL);
    size_t count =
        query && query_search(query, &(struct search_request){.text = text}, &result, NULL) ? result.found : SIZE_MAX;
    search_result_release(&result);
    query_close(query);
    return count;
}

static void wait_until_found(struct live *live, const char *text, size_t count)
{
    char notes[64];
    while (!live_status(live).finished_once || found(text) != count) {
        assert_int_equal(poll(&(struct pollfd){changed[0], POLLIN, 0}, 1, HUNG_MS), 1);
        assert_true(read(changed[0], notes, sizeof notes) > 0);
    }
}

static void new_clients_sessions_and_turns_arrive_unasked(void **state)
{
    (void)state;
    struct live *live = start();
    wait_until_found(live, "", 0);
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        struct log_writer *log = made_up_session(client, NULL, "First", "Done");
        wait_until_found(live, "first", client + 1);
        made_up_turn(log, "Again", "Done");
        wait_until_found(live, "again", client + 1);
    }
}

static void a_tag_from_another_daybook_arrives(void **state)
{
    (void)state;
    made_up_session(LOG_COPILOT, "one", "First", "Done");
    struct live *live = start();
    wait_until_found(live, "first", 1);
    daybook_ok("tag", "one", "kept");
    wait_until_found(live, "tag:kept", 1);
}

static void a_deleted_cache_is_built_again(void **state)
{
    (void)state;
    struct log_writer *log = made_up_session(LOG_COPILOT, "one", "First", "Done");
    struct live *live = start();
    wait_until_found(live, "first", 1);
    remove_path(".cache");
    made_up_turn(log, "Again", "Done");
    wait_until_found(live, "first again", 1);
}

struct racer {
    const struct settings *settings;
    struct refresh_result result;
    struct error err;
    bool ok;
};

static void *race(void *context)
{
    struct racer *racer = context;
    racer->ok = index_refresh(racer->settings, &(struct refresh_options){0}, &racer->result, &racer->err);
    return NULL;
}

static void refreshes_at_once_share_the_work(void **state)
{
    (void)state;
    enum {
        SESSIONS = 40,
        RACERS = 3
    };
    for (int i = 0; i < SESSIONS; i++)
        made_up_session(LOG_COPILOT, format("session-%d", i), "First", "Done");
    struct racer racers[RACERS];
    pthread_t threads[RACERS];
    for (int i = 0; i < RACERS; i++) {
        racers[i] = (struct racer){.settings = test_settings()};
        threads[i] = thread_start(race, &racers[i]);
    }
    int64_t processed = 0;
    for (int i = 0; i < RACERS; i++) {
        pthread_join(threads[i], NULL);
        processed += racers[i].result.processed;
        refresh_result_release(&racers[i].result);
        require(racers[i].ok, &racers[i].err);
    }
    assert_int_equal(processed, SESSIONS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(new_clients_sessions_and_turns_arrive_unasked),
        HOME_TEST(a_tag_from_another_daybook_arrives),
        HOME_TEST(a_deleted_cache_is_built_again),
        HOME_TEST(refreshes_at_once_share_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
