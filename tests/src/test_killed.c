/* SIGKILL at random moments. What is done and when it is killed follow a seed; how far it has got by then does not. */
#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"
#include "tests/src/child.h"
#include "tests/support/exchange_support.h"
#include "tests/support/random.h"

#include <signal.h>
#include <string.h>

enum {
    KILLS_PER_ACTIVITY = 40,
    LOG_COUNT = 6,
    TURNS_PER_CONNECTION = 6
};

struct world {
    uint64_t random;
    int round;
    struct log_writer *logs[LOG_COUNT];
    int64_t startup_us;
    struct strings acknowledged; /* tags, notes and logged prompts */
};

static struct world world;

static void release_world(void *unused)
{
    (void)unused;
    for (size_t i = 0; i < LOG_COUNT; i++)
        log_end(world.logs[i], NULL);
    LIST_RELEASE(world.acknowledged);
}

static void grow_log(size_t place)
{
    add_editing_turn(world.logs[place], format("Step %d of log %zu", world.round, place));
    assert_true(log_flush(world.logs[place], NULL));
}

static void begin_log(size_t place)
{
    struct log_start start = {(enum log_client)(place % 3), format("s%zu-%d-", place, world.round),
                              home_path("src/shop"), .repository = "acme/shop"};
    world.logs[place] = log_begin(getenv("HOME"), &start);
    grow_log(place);
}

static void make_world(uint64_t seed)
{
    world = (struct world){.random = seed, .startup_us = INT64_MAX};
    for (size_t i = 0; i < LOG_COUNT; i++)
        begin_log(i);
    at_test_end(release_world, NULL);
    /* Without this, many kills would come before main() or during the leak check after it. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    for (int i = 0; i < 3; i++) {
        int64_t start_us = time_monotonic_us();
        daybook_ok("--version");
        world.startup_us = MIN(world.startup_us, time_monotonic_us() - start_us);
    }
}

/* Two logs grow, and now and then one is deleted and another begins. */
static void change_logs(void)
{
    grow_log(random_below(&world.random, LOG_COUNT));
    size_t place = random_below(&world.random, LOG_COUNT);
    if (random_below(&world.random, 4)) {
        grow_log(place);
        return;
    }
    const char *path = format("%s", log_path(world.logs[place]));
    log_end(world.logs[place], NULL);
    remove_path(path);
    begin_log(place);
}

static void check_acknowledged_writes(void)
{
    const char *kept =
        sql("SELECT tag FROM session_tags UNION ALL SELECT note FROM session_notes"
            " UNION ALL SELECT user_message FROM turns");
    LIST_EACH (const char *const, text, world.acknowledged)
        assert_contains(kept, *text);
}

struct activity {
    struct child (*prepare)(void);
    void (*follow_up)(const struct run *run); /* may be NULL */
};

/* The window in which the kill falls widens with each kill and narrows to each run that finishes, so that it covers
 * the work on a machine of any speed. After half of the kills nothing tidies up, and the next run meets the wreck. */
static void kill_repeatedly(struct activity activity)
{
    int64_t window_us = world.startup_us;
    for (int kills = 0; kills < KILLS_PER_ACTIVITY;) {
        world.round++;
        struct child child = activity.prepare();
        struct run run;
        child_start(&child);
        int64_t start_us = time_monotonic_us();
        if (child_wait(&child, world.startup_us / 2 + (int64_t)(random_fraction(&world.random) * (double)window_us),
                       &run))
            window_us = (time_monotonic_us() - start_us) * 5 / 4;
        else if (kill(child.pid, SIGKILL) == 0 && child_wait(&child, -1, &run))
            window_us += window_us / 4;
        bool killed = run.status == 128 + SIGKILL;
        kills += killed;
        if (!killed)
            succeed(run);
        assert_string_equal(run.errors, "");
        if (activity.follow_up)
            activity.follow_up(&run);
        if (random_below(&world.random, 2) && killed) {
            assert_index_is_fresh();
            check_acknowledged_writes();
        }
    }
    assert_index_is_fresh();
    check_acknowledged_writes();
}

/* The words must outlive the function that chose them. */
static const char *const *kept_args(const char *first, const char *second, const char *third)
{
    const char *args[] = {first, second, third, NULL};
    return memcpy(arena_alloc(test_arena(), sizeof args), args, sizeof args);
}

static struct child prepare_refresh(void)
{
    change_logs();
    return (struct child){.args = kept_args("sessions", NULL, NULL)};
}

static void a_killed_refresh_is_made_good_by_the_next(void **state)
{
    (void)state;
    make_world(1);
    kill_repeatedly((struct activity){prepare_refresh, NULL});
    /* The archive was written all along, and must have each record once. */
    const char *from_logs = dump_history();
    remove_path(".claude");
    assert_string_equal(dump_history(), from_logs);
}

static struct child prepare_rebuild(void)
{
    bool from_nothing = random_below(&world.random, 2);
    if (from_nothing)
        folder_remove(home_path(".cache"));
    return (struct child){.args = kept_args("reindex", from_nothing ? NULL : "--force", NULL)};
}

static void a_killed_rebuild_is_made_good_by_the_next_refresh(void **state)
{
    (void)state;
    make_world(2);
    kill_repeatedly((struct activity){prepare_rebuild, NULL});
    assert_sql("6", "SELECT count(*) FROM turns");
}

static const char *written_text(int number)
{
    return format("w%dx%dx", world.round, number);
}

static struct child prepare_mark(void)
{
    const char *id = log_id(world.logs[random_below(&world.random, LOG_COUNT)]);
    return (struct child){.args = kept_args(world.round % 2 ? "tag" : "note", id, written_text(0))};
}

static void take_mark_answer(const struct run *run)
{
    if (!run->status || *run->out)
        LIST_ADD(world.acknowledged, written_text(0));
}

static void acknowledged_tags_and_notes_outlive_kills(void **state)
{
    (void)state;
    make_world(3);
    daybook_ok("tag", log_id(world.logs[0]), written_text(0));
    LIST_ADD(world.acknowledged, written_text(0));
    kill_repeatedly((struct activity){prepare_mark, take_mark_answer});
}

static struct child prepare_connection(void)
{
    struct buf lines = {0};
    for (int i = 0; i < TURNS_PER_CONNECTION; i++)
        buf_printf(&lines,
                   "{'jsonrpc':'2.0','id':%d,'method':'tools/call',"
                   "'params':{'name':'log_turn','arguments':{'role':'user','content':'%s'}}}\n",
                   i, written_text(i));
    return (struct child){.args = kept_args("mcp", NULL, NULL), .input = quoted(arena_take(test_arena(), &lines))};
}

static void take_mcp_answers(const struct run *run)
{
    assert_lacks(run->out, "\"isError\":true");
    for (int i = 0; i < TURNS_PER_CONNECTION; i++)
        if (strstr(run->out, format("\"id\":%d,\"result\"", i)))
            LIST_ADD(world.acknowledged, written_text(i));
}

static void acknowledged_mcp_turns_outlive_kills(void **state)
{
    (void)state;
    make_world(4);
    kill_repeatedly((struct activity){prepare_connection, take_mcp_answers});
    assert_true(world.acknowledged.count > 0);
}

static struct child prepare_sync(void)
{
    for (int i = 0; i < 2; i++)
        grow_log(random_below(&world.random, LOG_COUNT));
    refresh();
    return (struct child){.args = kept_args("sync", NULL, NULL)};
}

static void check_sent_files_are_whole(const struct run *run)
{
    (void)run;
    for (size_t i = 0; i < LOG_COUNT; i++) {
        const char *path = home_path(format("../shared/laptop/sessions/%s.jsonl", log_id(world.logs[i])));
        assert_true(text_ends_with(read_file(path), "{\"type\":\"end\"}\n"));
    }
}

static void a_killed_sync_is_finished_by_the_next(void **state)
{
    (void)state;
    make_world(5);
    const char *shared = home_path("../shared");
    daybook_ok("sync", "init", shared, "--device", "laptop");
    daybook_ok("tag", log_id(world.logs[0]), written_text(0));
    LIST_ADD(world.acknowledged, written_text(0));
    daybook_ok("sync");
    kill_repeatedly((struct activity){prepare_sync, check_sent_files_are_whole});
    daybook_ok("sync");
    const char *here = dump_history();
    home_switch("desktop");
    daybook_ok("sync", "init", shared, "--device", "desktop");
    assert_string_equal(dump_history(), here);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_killed_refresh_is_made_good_by_the_next),
        HOME_TEST(a_killed_rebuild_is_made_good_by_the_next_refresh),
        HOME_TEST(acknowledged_tags_and_notes_outlive_kills),
        HOME_TEST(acknowledged_mcp_turns_outlive_kills),
        HOME_TEST(a_killed_sync_is_finished_by_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
