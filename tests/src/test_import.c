#include "store/util/file.h"
#include "tests/support/exchange_support.h"

#define FIXTURE source_path("tests/fixtures/export-v1.jsonl")
#define ARCHIVE ".local/share/daybook/archive/"

static const char *import_text(const char *text)
{
    return succeed(run_daybook(NULL, text, ARGS("import", "-", "--csv")));
}

static void every_sample_comes_back_whole(void **state)
{
    (void)state;
    const char *const SETS[] = {"copilot-cli", "claude-code", "codex", "vscode", "agentlog"};
    for (size_t i = 0; i < COUNT_OF(SETS); i++) {
        home_switch(SETS[i]);
        home_add_sample(SETS[i]);
        const char *id = json_text(json_array(sample_truth(SETS[i]), "sessions")->child, "id");
        daybook_ok("tag", id, "kept");
        const char *original = dump_history(), *file = daybook_ok("export", "--format", "jsonl", "--no-mask");
        assert_contains(original, format("%s|kept", id));
        home_switch(format("%s-copy", SETS[i]));
        import_text(file);
        assert_string_equal(dump_history(), original);
    }
}

static void a_file_of_the_first_release_is_read_with_its_journal(void **state)
{
    (void)state;
    assert_contains(daybook_ok("import", FIXTURE), "2 added");
    remove_path(".cache");
    assert_sql("Retry timer|claude-code|acme/shop|NULL|1|1",
               "SELECT title, source, repository, device, archived, starred FROM sessions WHERE parent_id IS NULL");
    assert_sql("flaky|Watch the nightly run|Reset the timer",
               "SELECT tag, note, message FROM session_tags, session_notes, commit_bindings");
    assert_sql("9000|0.25|billed",
               "SELECT input_tokens, cost_usd, cost_basis FROM usage WHERE session_id = 'format-1'");
    assert_contains(daybook_ok("search", "登录"), "Retry timer");
}

static void twice_changes_nothing(void **state)
{
    (void)state;
    daybook_ok("import", FIXTURE);
    uint64_t stamp = stamp_of_file(ARCHIVE "format-1.jsonl");
    const char *before = dump_index(), *file = read_file(FIXTURE);
    assert_contains(import_text(format("%s%s", file, file)), "\n0,0,4,0,0,0");
    assert_int_equal(stamp_of_file(ARCHIVE "format-1.jsonl"), stamp);
    assert_string_equal(dump_index(), before);
}

static void its_own_export_adds_nothing_to_a_machine(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "one", "acme/shop", FAKE_TOKEN);
    write_editing_session(LOG_CLAUDE, "two", "acme/shop", FAKE_TOKEN);
    daybook_ok("note", "one", "It was " FAKE_TOKEN);
    assert_contains(import_text(daybook_ok("export", "--format", "jsonl")), "\n0,0,2,0,0,0");
    assert_false(file_exists(ARCHIVE "one.jsonl"));
    assert_contains(read_file(ARCHIVE "two.jsonl"), FAKE_TOKEN);
}

static void only_a_fuller_copy_replaces_one(void **state)
{
    (void)state;
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_COPILOT, "one", .cwd = "/src"});
    add_editing_turn(log, "First");
    assert_true(log_flush(log, NULL));
    const char *lesser = daybook_ok("export", "--format", "jsonl");
    add_editing_turn(log, "Second");
    assert_true(log_end(log, NULL));
    const char *fuller = daybook_ok("export", "--format", "jsonl");
    home_switch("other");
    assert_contains(import_text(lesser), "\n1,0,0,");
    assert_contains(import_text(fuller), "\n0,1,0,");
    assert_contains(import_text(lesser), "\n0,0,1,");
    assert_sql("First\nSecond", "SELECT user_message FROM turns ORDER BY turn_index");
}

static void what_was_decided_here_since_stands(void **state)
{
    (void)state;
    daybook_ok("import", FIXTURE);
    daybook_ok("name", "format-1", "Newer");
    daybook_ok("import", FIXTURE);
    assert_sql("Newer", "SELECT title FROM sessions WHERE id = 'format-1'");
    daybook_ok("hide", "format-1", "--yes");
    assert_contains(daybook_ok("import", FIXTURE), "2 left out as hidden");
    assert_false(file_exists(ARCHIVE "format-1.jsonl"));
}

static void bad_input_costs_only_itself(void **state)
{
    (void)state;
    write_file("mixed.jsonl",
               quoted(format("\xef\xbb\xbf{'type':'session','daybook':1,'id':'../../escape','source':'codex'}\r\n\r\n"
                             "garbage\r\n{'type':'turn','turn':0,'prompt':'kept'}\r\n{'type':'end'}\r\n"
                             "{'type':'session','daybook':9,'id':'future','source':'codex'}\n"
                             "{'type':'session','daybook':1,'id':'%0400d','source':'codex'}\n{'type':'end'}\n"
                             "{'type':'session','daybook':1,'id':'cut','source':'codex'}\n"
                             "{'type':'turn','turn':0,'prompt':'half'}\n",
                             7)));
    struct run run = daybook("import", "missing.jsonl", "mixed.jsonl");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "missing.jsonl: No such file");
    assert_contains(run.errors, "mixed.jsonl:3: ");
    assert_contains(run.errors, "mixed.jsonl:6: written by a newer daybook");
    assert_contains(run.errors, "session cut is cut short");
    assert_sql("../../escape|kept\ncut|half", "SELECT session_id, user_message FROM turns ORDER BY 1");
    assert_false(file_exists(".local/share/escape.jsonl"));
    run = daybook("import", write_editing_session(LOG_COPILOT, "log", "acme/shop", "An agent's own log"));
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "nothing was imported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_sample_comes_back_whole),   HOME_TEST(a_file_of_the_first_release_is_read_with_its_journal),
        HOME_TEST(twice_changes_nothing),           HOME_TEST(its_own_export_adds_nothing_to_a_machine),
        HOME_TEST(only_a_fuller_copy_replaces_one), HOME_TEST(what_was_decided_here_since_stands),
        HOME_TEST(bad_input_costs_only_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
