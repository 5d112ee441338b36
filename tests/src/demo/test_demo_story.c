#include "src/demo/demo.h"

#include "src/demo/story.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"
#include "tests/support/checkout.h"

extern const char DEMO_STORY_TXT[];

static const char *steps_with(const char *verb)
{
    struct story story;
    story_parse(DEMO_STORY_TXT, &story);
    int count = 0;
    LIST_EACH (const struct story_step, step, story.steps)
        count += text_equal(step->verb, verb);
    story_release(&story);
    return format("%d", count);
}

static void the_adapters_read_all_of_it(void **state)
{
    (void)state;
    assert_true(demo_write(home_path(""), time_parse(TEST_NOW), NULL));
    assert_string_equal(daybook("reindex").errors, "");
    assert_sql(steps_with("session"), "SELECT count(*) FROM sessions WHERE parent_id IS NULL");
    assert_sql(steps_with("you"),
               "SELECT count(*) FROM turns t JOIN sessions s ON s.id = t.session_id WHERE parent_id IS NULL");
    assert_sql(steps_with("commit"), "SELECT count(*) FROM session_refs WHERE ref_type = 'commit'");
    assert_sql(steps_with("compact"), "SELECT count(*) FROM checkpoints");
    assert_sql("3|3|1",
               "SELECT count(DISTINCT source), count(DISTINCT repository), max(updated_at) < '%s' FROM sessions",
               TEST_NOW);
    assert_sql("0", "SELECT count(*) FROM usage WHERE cost_basis = 'unknown'");
}

static void every_report_has_something_to_say(void **state)
{
    (void)state;
    assert_true(demo_write(home_path(""), time_parse(TEST_NOW), NULL));
    assert_true(text_starts_with(json_rows(daybook("search", "checkout retry", "--json"), ARGS("title")),
                                 "Fix flaky checkout retries"));
    const char *standup = daybook_ok("standup", "--offline");
    assert_contains(standup, "Merged: [#42]");
    assert_contains(standup, "Open: [#43]");
    assert_contains(standup, "Loose ends");
    assert_true(cJSON_GetArraySize(daybook_json("cost-tips", "--json")) >= 3);
    assert_true(cJSON_GetArraySize(daybook_json("tips", "--json")) >= 3);
    assert_contains(daybook_ok("improve", "--repo", "acme/shop"), "Use pnpm, not npm.");
}

static void its_commits_are_real_and_hold_what_the_sessions_changed(void **state)
{
    (void)state;
    assert_true(demo_write(home_path(""), time_parse(TEST_NOW), NULL));
    const char *rest =
        sql("SELECT cwd || ' ' || ref_value || ' ' || title FROM session_refs"
            " JOIN sessions s ON s.id = session_id WHERE ref_type = 'commit'");
    int count = 0;
    const char *line;
    for (size_t length; text_next_line(&rest, &line, &length); count++) {
        const char *title = format("%.*s", (int)length, line);
        const char *folder = story_word(&title, test_arena()), *hash = story_word(&title, test_arena());
        assert_contains(git_ok(folder, "show", "--format=", hash), "\n+");
        assert_contains(succeed(run_daybook(folder, NULL, ARGS("commit", hash, "--no-refresh"))), title);
    }
    assert_string_equal(format("%d", count), steps_with("commit"));
    assert_string_equal(git_ok("src/acme/shop", "status", "--porcelain"), "");
}

static void blame_and_diff_can_be_tried(void **state)
{
    (void)state;
    assert_contains(daybook_ok("blame", "--demo", "src/checkout/coupon.ts:7"),
                    "Add percentage coupon codes at checkout");
    assert_contains(daybook_ok("commit", "--demo"), "Fix flaky checkout retries");
    assert_lacks(daybook_ok("diff", "--demo", "last", "--stat"), "steps");
}

static void its_agents_are_in_the_states_that_the_story_gives(void **state)
{
    (void)state;
    assert_string_equal(daybook_ok("status", "--demo", "--line"), "2 waiting · 1 working · 1 idle\n");
    assert_contains(daybook_ok("status", "--demo"), "uv run alembic upgrade head");
}

static void relative_paths_are_the_users_own(void **state)
{
    (void)state;
    daybook_ok("export", "--demo", "--output", "demo.jsonl");
    assert_contains(read_file("demo.jsonl"), "Fix flaky checkout retries");
    daybook_ok("import", "--demo", "demo.jsonl");
    assert_string_equal(daybook_ok("sessions", "--json"), "[]\n");
}

static void it_writes_to_no_repository_of_the_users(void **state)
{
    (void)state;
    git_ok(NULL, "init", "-q");
    daybook_ok("improve", "--demo", "--apply", "1");
    daybook("hook", "install", "--demo");
    assert_false(file_exists(home_path("AGENTS.md")));
    assert_false(file_exists(home_path(".git/hooks/post-commit")));
}

static void it_needs_no_git(void **state)
{
    (void)state;
    setenv("PATH", home_path("bin"), 1);
    assert_int_equal(cJSON_GetArraySize(daybook_json("sessions", "--demo", "--json")),
                     strtol(steps_with("session"), NULL, 10));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_adapters_read_all_of_it),
        HOME_TEST(every_report_has_something_to_say),
        HOME_TEST(its_commits_are_real_and_hold_what_the_sessions_changed),
        HOME_TEST(blame_and_diff_can_be_tried),
        HOME_TEST(its_agents_are_in_the_states_that_the_story_gives),
        HOME_TEST(relative_paths_are_the_users_own),
        HOME_TEST(it_writes_to_no_repository_of_the_users),
        HOME_TEST(it_needs_no_git),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
