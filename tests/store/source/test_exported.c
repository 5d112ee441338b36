/* The archive. Other devices' files are tested with sync. */
#include "store/util/file.h"
#include "tests/support/exchange_support.h"

#define ARCHIVED ".local/share/daybook/archive/one.jsonl"

static void sessions_outlive_their_logs_and_the_cache(void **state)
{
    (void)state;
    home_add_sample("claude-code");
    const char *original = dump_history();
    assert_sql("0", "SELECT DISTINCT archived FROM sessions");
    remove_path(".claude/projects");
    assert_string_equal(dump_history(), original);
    remove_path(".cache");
    remove_path("src");
    assert_string_equal(dump_history(), original);
    assert_sql("1", "SELECT DISTINCT archived FROM sessions");
    assert_contains(daybook_ok("search", "SAVE10", "--json"),
                    json_text(sample_session("claude-code", "discounts"), "id"));
}

static void a_log_that_grew_is_archived_with_edits_but_no_bulk(void **state)
{
    (void)state;
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, "one", .cwd = "/src"});
    log_prompt(log, "First");
    log_remark(log, "On it.");
    assert_true(log_flush(log, NULL));
    refresh();
    log_reply(log, "Finished.");
    add_editing_turn(log, "Second");
    const char *path = format("%s", log_path(log));
    assert_true(log_end(log, NULL));
    const char *page = daybook_ok("export");
    assert_contains(page, "+edited();");
    remove_path(path);
    assert_string_equal(daybook_ok("export"), page);
    assert_sql("On it.\n\nFinished.\nDone.", "SELECT assistant_response FROM turns ORDER BY turn_index");
    assert_lacks(read_file(ARCHIVED), "bulk output");
}

static void only_the_agents_in_the_setting_are_archived(void **state)
{
    (void)state;
    write_file(".config/daybook/config.ini", "[history]\narchive = copilot-cli\n");
    write_editing_session(LOG_COPILOT, "one", "acme/shop", "Kept");
    const char *log = write_editing_session(LOG_CLAUDE, "two", "acme/shop", "Lost");
    refresh();
    remove_path(log);
    remove_path(".copilot/session-state/one");
    assert_sql("one|1", "SELECT id, archived FROM sessions");
}

static void hiding_removes_a_session_from_the_archive(void **state)
{
    (void)state;
    const char *log = write_editing_session(LOG_CLAUDE, "one", "acme/shop", "Private");
    refresh();
    remove_path(log);
    assert_true(file_exists(ARCHIVED));
    daybook_ok("hide", "one", "--yes");
    assert_false(file_exists(ARCHIVED));
    assert_sql("0", "SELECT count(*) FROM sessions");
}

static void a_damaged_line_costs_only_itself(void **state)
{
    (void)state;
    const char *log = write_editing_session(LOG_CLAUDE, "one", "acme/shop", "Kept");
    refresh();
    remove_path(log);
    append_file(ARCHIVED, "{\"type\":\"sess");
    assert_sql("Kept", "SELECT user_message FROM turns");
    assert_contains(daybook("doctor").out, "one.jsonl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(sessions_outlive_their_logs_and_the_cache),
        HOME_TEST(a_log_that_grew_is_archived_with_edits_but_no_bulk),
        HOME_TEST(only_the_agents_in_the_setting_are_archived),
        HOME_TEST(hiding_removes_a_session_from_the_archive),
        HOME_TEST(a_damaged_line_costs_only_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
