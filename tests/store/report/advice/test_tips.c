#include "tests/store/report/advice/story.h"

static const char *assert_tip(const char *kind, int occurrences, const char *words)
{
    const cJSON *advice = story_advice("tips", kind);
    assert_non_null(advice);
    assert_int_equal(json_int(advice, "occurrences", 0), occurrences);
    assert_contains(json_text(advice, "advice"), words);
    return json_text(advice, "title");
}

static void vague_prompts_count_when_a_correction_follows(void **state)
{
    (void)state;
    story_chat(20, "fix it", "thanks, commit that");
    story_chat(19, "fix the rounding in src/tax.js", "no, that's wrong");
    story_chat(18, "go on", "no, I meant the other page");
    story_chat(17, "make it work", "no, use pnpm not npm");
    story_chat(8 * 24, "fix it", "no, I meant the login page");
    story_chat(16, "make it better", "no, I meant the colours");
    assert_null(story_advice("tips", "vague_prompt"));
    story_chat(15, "优化一下", "不对，我是说登录页面");
    assert_tip("vague_prompt", 2, "2 short prompts such as “优化一下”");
}

static void write_stopped(int hours_ago, const char *branch, bool finishes)
{
    struct log_writer *log = story_begin_with((struct log_start){.client = LOG_CLAUDE, .branch = branch}, hours_ago);
    log_prompt(log, "Round the tax");
    log_edit(log, "src/tax.js", "a\n", "b\n");
    log_shell(log, "npm test", "ran", !finishes);
    log_reply(log, "That is how it stands.");
    story_end(log);
}

static void a_session_that_was_taken_up_again_is_not_abandoned(void **state)
{
    (void)state;
    write_stopped(20, "fix/tax", false);
    write_stopped(19, "fix/tax", true);
    write_stopped(18, "fix/cart", false);
    assert_null(story_advice("tips", "abandoned_session"));
    write_stopped(17, "main", false);
    assert_tip("abandoned_session", 2,
               "2 of 4 sessions stopped short and were not taken up again; 2 had changed files.");
}

static void write_reads(int hours_ago, const char *path, int times)
{
    struct log_writer *log = story_begin(hours_ago);
    log_prompt(log, "Look");
    log_read(log, "README.md", "text");
    for (int i = 0; i < times; i++)
        log_read(log, path, "text");
    log_reply(log, "Done.");
    story_end(log);
}

static void a_file_is_hot_across_sessions_until_it_is_described(void **state)
{
    (void)state;
    write_reads(20, "src/once.js", 9);
    for (int i = 0; i < 3; i++)
        write_reads(10 + i, "src/cart.js", 2);
    assert_null(story_advice("tips", "hot_file"));
    write_reads(5, "src/cart.js", 1);
    assert_contains(assert_tip("hot_file", 4, "4 sessions of acme/shop came back to it, with 7 reads and 0 edits."),
                    "src/cart.js");
    write_file("shop/CLAUDE.md", "`src/cart.js` holds the totals.\n");
    assert_null(story_advice("tips", "hot_file"));
}

static void red_tests_and_empty_searches_are_not_failing_tools(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        story_retry(20 + i, "npm test", "npm test");
        story_retry(15 + i, "grep -r coupon src", "ls");
    }
    assert_null(story_advice("tips", "failing_tool"));
    story_retry(10, "terraform validate", "ls");
    story_retry(9, "terraform validate -json", "ls");
    story_retry(8, "cd infra && terraform validate", "terraform validate");
    assert_tip("failing_tool", 3, "It failed 3 of 4 times, in 3 sessions of acme/shop.");
    write_file("shop/AGENTS.md", "Run `terraform validate` first.\n");
    assert_tip("failing_tool", 3, "AGENTS.md tells the agent to run it.");
}

static void only_tools_that_the_client_loads_and_never_used_are_idle(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++)
        write_reads(10 + i, "a.js", 1);
    write_file("shop/.claude/skills/deploy/SKILL.md", "Deploy.\n");
    write_file("shop/.claude/skills/release/SKILL.md", "Release.\n");
    write_file("shop/.github/agents/reviewer.agent.md", "Review.\n");
    write_file("shop/.mcp.json", quoted("{'mcpServers':{'tracker':{}}}"));
    assert_null(story_advice("tips", "unused_tool"));
    struct log_writer *log = story_begin(5);
    log_prompt(log, "Ship");
    log_skill(log, "release");
    log_reply(log, "Done.");
    story_end(log);
    assert_tip("unused_tool", 5,
               "None of 5 sessions in acme/shop used the skill “deploy” (.claude/skills/deploy/SKILL.md), the MCP "
               "server “tracker” (.mcp.json).");
}

static void write_delegation(int hours_ago, const char *task)
{
    struct log_writer *log = story_begin(hours_ago);
    log_prompt(log, "Delegate");
    log_subagent_end(log_subagent_begin(log, "Explore", task, NULL), "Found.");
    log_reply(log, "Done.");
    story_end(log);
}

static void subagents_are_suggested_only_to_those_who_use_none(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++)
        write_reads(10 + i, "a.js", 14);
    assert_tip("unused_subagents", 3, "3 turns made 15 or more reads and searches each");
    write_delegation(5, "Find it");
    assert_null(story_advice("tips", "unused_subagents"));
}

static void a_repeated_prompt_becomes_a_skill_unless_there_is_one(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        write_delegation(30 + i, "Survey the payment modules and list their owners");
        story_chat(20 + i, "Hello", "yes, commit it");
    }
    story_chat(12, "Write release notes from the merged pull requests", "ok");
    story_chat(11, "please write the release notes from merged pull requests", "ok");
    assert_null(story_advice("tips", "repeated_prompt"));
    story_chat(10, "Write release notes: from the \"merged\" pull requests", "ok");
    assert_tip("repeated_prompt", 3, "3 times in 3 sessions");
    const cJSON *advice = story_advice("tips", "repeated_prompt");
    assert_string_equal(json_text(advice, "file"), ".claude/skills/write-release-notes-merged/SKILL.md");
    assert_string_equal(
        json_text(advice, "file_text"),
        "---\nname: write-release-notes-merged\n"
        "description: \"Use when asked: Write release notes: from the \\\"merged\\\" pull requests\"\n---\n\n"
        "Write release notes: from the \"merged\" pull requests\n");
    write_file("shop/.claude/skills/notes/SKILL.md", "Write the notes for a release, from each merged pull request.\n");
    assert_tip("repeated_prompt", 3, ".claude/skills/notes/SKILL.md covers it");
}

static void a_repeated_correction_is_a_tip_until_it_is_written_down(void **state)
{
    (void)state;
    story_chat(20, "Add a cart", "no, use pnpm not npm");
    assert_contains(succeed(story_run("tips")), "No habit stands out in 1 session.");
    story_chat(10, "Add a tax", "不对，请用pnpm而不是npm");
    assert_tip("repeated_correction", 2, "“Use pnpm, not npm.”");
    succeed(story_run("improve", "--apply", "1"));
    assert_null(story_advice("tips", "repeated_correction"));
}

static void write_task(int hours_ago, const char *prompt)
{
    struct log_writer *log = story_begin(hours_ago);
    log_prompt(log, prompt);
    log_edit(log, "CHANGELOG.md", "a\n", "b\n");
    log_reply(log, "Done.");
    story_end(log);
}

static void a_task_that_was_started_over_is_no_skill(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        write_task(10 + i, "Update the changelog from the latest commits");
        write_task(20 + 30 * i, "Fix issue #17, totals are off by one cent");
    }
    assert_null(story_advice("tips", "repeated_prompt"));
    write_task(40, "Update the changelog from the latest commits");
    write_task(70, "Update the changelog from the latest commits");
    assert_tip("repeated_prompt", 5, "Update the changelog");
}

static void a_failing_command_joins_the_correction_about_it(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++)
        story_retry(30 + i, "npm test", "ls");
    assert_tip("failing_tool", 3, "It failed 3 of 3 times");
    story_chat(20, "Add a cart", "no, use pnpm not npm");
    story_chat(10, "Add a tax", "no, use pnpm not npm");
    assert_null(story_advice("tips", "failing_tool"));
    assert_tip("repeated_correction", 5, "“npm test” keeps failing. It failed 3 of 3 times");
    for (int i = 0; i < 3; i++)
        story_retry(5 + i, "terraform validate", "ls");
    assert_contains(assert_tip("failing_tool", 3, "It failed 3 of 3 times"), "terraform");
}

static void history_stays_text_in_the_markdown(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++)
        story_chat(10 + i, "Render <img src=x> as [link](http://a.test) \x1b[31m\n```\n# heading", "ok");
    const char *report = succeed(story_run("tips"));
    assert_contains(report, "- Render \\<img src=x> as \\[link\\](http://a.test)");
    assert_contains(report, "````markdown\n");
    assert_lacks(report, "\x1b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(vague_prompts_count_when_a_correction_follows),
        HOME_TEST(a_session_that_was_taken_up_again_is_not_abandoned),
        HOME_TEST(a_file_is_hot_across_sessions_until_it_is_described),
        HOME_TEST(red_tests_and_empty_searches_are_not_failing_tools),
        HOME_TEST(only_tools_that_the_client_loads_and_never_used_are_idle),
        HOME_TEST(subagents_are_suggested_only_to_those_who_use_none),
        HOME_TEST(a_repeated_prompt_becomes_a_skill_unless_there_is_one),
        HOME_TEST(a_repeated_correction_is_a_tip_until_it_is_written_down),
        HOME_TEST(a_task_that_was_started_over_is_no_skill),
        HOME_TEST(a_failing_command_joins_the_correction_about_it),
        HOME_TEST(history_stays_text_in_the_markdown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
