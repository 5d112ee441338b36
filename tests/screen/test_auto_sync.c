#include "store/util/file.h"
#include "tests/screen/screen.h"
#include "tests/support/exchange_support.h"

#define CONFIG ".config/daybook/config.ini"
#define SENT "shared/laptop/sessions/one.jsonl"

static void join(void)
{
    write_editing_session(LOG_COPILOT, "one", "acme/shop", "Fix the cart");
    daybook_ok("sync", "init", home_path("shared"), "--device", "laptop");
}

static void reindex_sends_only_when_told_to(void **state)
{
    (void)state;
    join();
    daybook_ok("reindex");
    assert_false(file_exists(SENT));
    write_file(CONFIG, "[sync]\nauto = true\n");
    daybook_json("reindex", "--json");
    assert_true(file_exists(SENT));
    remove_path("shared/laptop");
    struct run run = daybook("reindex");
    assert_int_equal(run.status, 0);
    assert_contains(run.errors, "nothing was changed");
    daybook_ok("sync", "off");
    assert_string_equal(daybook("reindex").errors, "");
}

static void the_browser_sends_when_it_starts_and_when_it_ends(void **state)
{
    (void)state;
    join();
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, "unknown", .cwd = "/gone"});
    add_editing_turn(log, "Somewhere");
    assert_true(log_end(log, NULL));
    write_file(CONFIG, "[sync]\nauto = true\nexclude = client/*\n");
    screen_start_cold(80, 24);
    screen_wait("sync held back 1 session; `daybook sync` says why");
    assert_true(file_exists(SENT));
    screen_keys("/cart<Enter>");
    screen_wait("1 found");
    screen_keys("Turgent<Enter>");
    screen_wait("#urgent");
    screen_keys("<Ctrl-C>");
    screen_wait_exit();
    assert_contains(read_file("shared/laptop/marks.jsonl"), "urgent");
}

static void the_browser_tells_of_a_restored_journal(void **state)
{
    (void)state;
    join();
    daybook_ok("tag", "one", "kept");
    remove_path(".local/share/daybook/journal.db");
    screen_start_cold(80, 24);
    screen_wait("the journal had lost 1 record, now restored");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(reindex_sends_only_when_told_to),
        SCREEN_TEST(the_browser_sends_when_it_starts_and_when_it_ends),
        SCREEN_TEST(the_browser_tells_of_a_restored_journal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
