/* The archive. Other devices' files are tested with sync. */
#include "store/util/file.h"
#include "tests/support/exchange_support.h"

#include <string.h>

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

#define PROMPTS "SELECT user_message FROM turns ORDER BY turn_index"

/* Writes a log of two turns, and gives where the second begins. */
static size_t write_two_turns(const char **path)
{
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, "one", .cwd = "/src"});
    add_editing_turn(log, "First");
    assert_true(log_flush(log, NULL));
    *path = format("%s", log_path(log));
    size_t length = strlen(read_file(*path));
    add_editing_turn(log, "Second");
    assert_true(log_end(log, NULL));
    return length;
}

static void a_log_begun_anew_goes_on_from_the_archive(void **state)
{
    (void)state;
    const char *path;
    size_t second = write_two_turns(&path);
    const char *text = read_file(path), *whole = dump_history();
    const char *page = daybook_ok("export");
    remove_path(".local");
    remove_path(".cache");
    write_bytes(path, text, second);
    assert_sql("First", PROMPTS);
    write_file(path, text + second);
    assert_string_equal(dump_history(), whole);
    assert_string_equal(daybook_ok("export"), page);
    assert_index_is_fresh();
    remove_path(path);
    remove_path(".cache");
    assert_string_equal(dump_history(), whole);
    daybook_ok("hide", "one", "--yes");
    assert_false(file_exists(home_path(".local/share/daybook/archive/earlier/one.jsonl")));
}

static void a_log_that_comes_back_with_less_loses_and_doubles_nothing(void **state)
{
    (void)state;
    const char *path;
    size_t second = write_two_turns(&path);
    const char *text = read_file(path), *usage = "SELECT count(*), sum(input_tokens) FROM usage";
    const char *spent = sql("%s", usage), *remains[] = {text + second, "", format("%.*s", (int)second, text)};
    for (size_t i = 0; i < COUNT_OF(remains); i++) {
        remove_path(".local");
        remove_path(".cache");
        write_file(path, text);
        refresh();
        remove_path(path);
        refresh();
        write_file(path, remains[i]);
        assert_sql("First\nSecond", PROMPTS);
        assert_sql(spent, "%s", usage);
        assert_index_is_fresh();
        assert_int_equal(daybook("hide", "one").status, 2);
    }
}

static void subagents_whose_logs_go_first_count_once_and_are_last_copies(void **state)
{
    (void)state;
    home_add_sample("claude-code");
    const char *usage = "SELECT sum(input_tokens), sum(output_tokens) FROM usage", *spent = sql("%s", usage);
    const char *parent = sql("SELECT min(parent_id) FROM sessions");
    succeed(run_program("", NULL, ARGS("sh", "-c", "rm -r \"$HOME\"/.claude/projects/*/\"$0\"/", parent)));
    assert_sql("1", "SELECT DISTINCT archived FROM sessions WHERE parent_id = '%s'", parent);
    assert_sql(spent, "%s", usage);
    assert_contains(daybook("hide", parent).errors, "for good");
    assert_contains(daybook_ok("prune", "--older-than", "2099-01-01", "--dry-run"), "(partly only in the archive)");
}

static void a_damaged_line_costs_only_itself(void **state)
{
    (void)state;
    const char *log = write_editing_session(LOG_CLAUDE, "one", "acme/shop", "Kept");
    refresh();
    remove_path(log);
    append_file(ARCHIVED, "{\"type\":\"sess");
    remove_path(".cache");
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
        HOME_TEST(a_log_begun_anew_goes_on_from_the_archive),
        HOME_TEST(a_log_that_comes_back_with_less_loses_and_doubles_nothing),
        HOME_TEST(subagents_whose_logs_go_first_count_once_and_are_last_copies),
        HOME_TEST(a_damaged_line_costs_only_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
