#include "tests/store/report/advice/story.h"

#include "store/report/advice/readers.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <unistd.h>

#define LESSONS "## Lessons from past sessions"

static void correct_twice(int hours_ago, const char *correction)
{
    story_chat(hours_ago, "Add a cart", correction);
    story_chat(hours_ago - 1, "Add a tax", correction);
}

static void teach_three_lessons(void)
{
    correct_twice(30, "no, use pnpm not npm");
    correct_twice(20, "don't edit generated files");
    correct_twice(10, "不对，注释必须用中文写");
}

/* "1 Use pnpm, not npm.|2 …" */
static const char *proposals(void)
{
    const cJSON *all = parse_json(succeed(story_run("improve", "--json"))), *advice;
    struct buf text = {0};
    cJSON_ArrayForEach (advice, all)
        buf_join(&text, "|", format("%d %s", (int)json_int(advice, "number", 0), json_text(advice, "advice")));
    return arena_take(test_arena(), &text);
}

static void a_correction_takes_two_of_the_users_own_sessions_here(void **state)
{
    (void)state;
    struct log_writer *log = story_begin(50);
    story_turn(log, "Add a cart", 0, 0);
    story_turn(log, "never edit the generated files", 0, 0);
    story_turn(log, "never edit the generated files", 0, 0);
    story_end(log);
    story_chat(40, "never edit the generated files", "ok");
    log = story_begin_with((struct log_start){.client = LOG_COPILOT, .cwd = "/src/infra", .repository = "acme/infra"},
                           30);
    story_turn(log, "Add a bucket", 0, 0);
    story_turn(log, "never edit the generated files", 0, 0);
    story_end(log);
    log = story_begin(20);
    story_turn(log, "Hello", 0, 0);
    log_prompt(log, "Delegate");
    log_subagent_end(log_subagent_begin(log, "Explore", "never edit the generated files", NULL), "Fine.");
    log_reply(log, "Done.");
    story_end(log);
    story_chat(15, "Add a tax", "always edit the generated files");
    assert_string_equal(proposals(), "");
    assert_contains(succeed(story_run("improve")), "Nothing to propose from 4 sessions.");

    story_chat(10, "Add a fee", "No! Don't edit generated files");
    assert_string_equal(proposals(), "1 Don't edit generated files.");
    const cJSON *evidence = json_array(story_advice("improve", "correction"), "evidence");
    assert_int_equal(cJSON_GetArraySize(evidence), 3);
    assert_string_equal(json_text(evidence->child, "quote"), "No! Don't edit generated files");
    assert_int_equal(json_int(evidence->child, "turn_index", -1), 1);
}

static void a_command_is_proposed_while_the_old_one_still_fails(void **state)
{
    (void)state;
    struct log_writer *log = story_begin(40);
    log_prompt(log, "Fix the test");
    log_shell(log, "pytest", "1 failed", 1);
    log_edit(log, "a.py", "a\n", "b\n");
    log_shell(log, "uv run pytest", "passed", 0);
    log_reply(log, "Done.");
    story_end(log);
    story_retry(30, "pytest tests/a.py", "uv run pytest tests/a.py");
    assert_string_equal(proposals(), "");
    story_retry(20, "pytest", "uv run pytest");
    assert_string_equal(proposals(), "1 Run `uv run pytest`, not `pytest`.");
    story_retry(10, "ls missing", "pytest");
    assert_string_equal(proposals(), "");
}

static void a_new_file_starts_with_the_commands_that_work(void **state)
{
    (void)state;
    teach_three_lessons();
    story_retry(8, "npm test", "pnpm test");
    story_retry(7, "npm test", "pnpm test");
    story_retry(6, "make check", "pnpm build");
    assert_string_equal(proposals(), "1 Use pnpm, not npm.|2 Don't edit generated files.|3 注释必须用中文写。");
    assert_contains(succeed(story_run("improve", "--apply", "1,3", "--dry-run")), "+- Use pnpm, not npm.\n");
    assert_false(file_exists(home_path("shop/AGENTS.md")));
    succeed(story_run("improve", "--apply", "1,3"));
    assert_string_equal(read_file("shop/AGENTS.md"),
                        "## Commands that work\n\n- Build: `pnpm build`\n- Test: `pnpm test`\n\n" LESSONS
                        "\n\n- Use pnpm, not npm.\n- 注释必须用中文写。\n");
}

static void the_same_choice_twice_writes_nothing_more(void **state)
{
    (void)state;
    teach_three_lessons();
    write_file("shop/CLAUDE.md", "# Shop");
    succeed(story_run("improve", "--apply", "1,1"));
    assert_contains(succeed(story_run("improve", "--apply", "1")), "unchanged");
    assert_string_equal(read_file("shop/CLAUDE.md"), "# Shop\n\n" LESSONS "\n\n- Use pnpm, not npm.\n");
    assert_string_equal(proposals(), "2 Don't edit generated files.|3 注释必须用中文写。");
    append_file("shop/CLAUDE.md", "\n## Later\n");
    assert_contains(succeed(story_run("improve", "--apply", "2")),
                    " - Use pnpm, not npm.\n+- Don't edit generated files.\n \n ## Later\n");
    assert_false(file_exists(home_path("shop/AGENTS.md")));
}

static void what_the_agents_own_file_says_is_skipped(void **state)
{
    (void)state;
    teach_three_lessons();
    write_file("shop/.github/copilot-instructions.md", "Don't edit generated files.\n");
    write_file("shop/CLAUDE.md", "We always use pnpm.\n");
    assert_string_equal(proposals(), "1 Don't edit generated files.|2 注释必须用中文写。");
    succeed(story_run("improve", "--apply", "1"));
    assert_contains(read_file("shop/CLAUDE.md"), "generated");
    assert_lacks(read_file("shop/.github/copilot-instructions.md"), LESSONS);
}

static void line_endings_links_and_modes_are_kept(void **state)
{
    (void)state;
    correct_twice(30, "no, use pnpm not npm");
    write_file("shop/docs/agents.md", "\xef\xbb\xbf# Shop\r\nBe brief.\r\n");
    assert_int_equal(chmod(home_path("shop/docs/agents.md"), 0664), 0);
    assert_int_equal(symlink("docs/agents.md", home_path("shop/AGENTS.md")), 0);
    succeed(story_run("improve", "--apply", "1"));
    assert_string_equal(read_file("shop/docs/agents.md"),
                        "\xef\xbb\xbf# Shop\r\nBe brief.\r\n\r\n" LESSONS "\r\n\r\n- Use pnpm, not npm.\r\n");
    struct stat status;
    assert_true(lstat(home_path("shop/AGENTS.md"), &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat(home_path("shop/AGENTS.md"), &status) == 0 && (status.st_mode & 0777) == 0664);
}

static void assert_refused(const char *choice, int status, const char *message)
{
    struct run run = story_run("improve", "--apply", choice);
    assert_int_equal(run.status, status);
    assert_contains(run.errors, message);
}

static void a_bad_choice_or_file_writes_nothing(void **state)
{
    (void)state;
    correct_twice(30, "no, use pnpm not npm");
    assert_refused("1,2", 2, "no proposal 2");
    assert_refused("1,", 2, "such as 1,3");
    assert_refused("all", 2, "such as 1,3");
    assert_false(file_exists(home_path("shop/AGENTS.md")));
    write_bytes("shop/CLAUDE.md", "\xff\xfe#\0", 4);
    assert_refused("1", 1, "not UTF-8");
    remove_path("shop/CLAUDE.md");
    assert_int_equal(symlink("../notes.txt", home_path("shop/AGENTS.md")), 0);
    assert_refused("1", 1, "cannot follow");
    write_file("notes.txt", "mine\n");
    assert_refused("1", 1, "not a Markdown file");
    assert_string_equal(read_file("notes.txt"), "mine\n");
}

static void history_adds_no_line_or_hidden_character_of_its_own(void **state)
{
    (void)state;
    correct_twice(60, "never push to main\n# A heading\n- another line");
    correct_twice(50, "never rename tables\r- another line");
    correct_twice(40, "never print \x1b[2J colours");
    correct_twice(30, "never skip reviews\xe2\x80\xa8- another line");
    correct_twice(25, "never hide\xe2\x80\x8b warnings");
    correct_twice(20, "never open <!-- comments");
    correct_twice(15, "always connect to postgres://dev:Zq81xLm0Pw@db.test/shop");
    story_retry(8, "make", "make -s\n- another line");
    story_retry(7, "make", "make -s\n- another line");
    assert_string_equal(proposals(), "1 Never push to main.|2 Never rename tables.");
}

static void outside_a_repository_it_asks_for_one(void **state)
{
    (void)state;
    correct_twice(30, "no, use pnpm not npm");
    assert_contains(daybook_ok("improve"), "No repository was chosen.\n\nThis folder is not in a git repository");
    daybook_ok("improve", "--repo", "shop", "--apply", "1");
    assert_string_equal(read_file("shop/AGENTS.md"), LESSONS "\n\n- Use pnpm, not npm.\n");
}

static void the_sample_teaches_pnpm_in_the_sessions_that_said_so(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    const char *report = succeed(run_daybook(home_path("src/acme/shop-rounding"), NULL, ARGS("improve")));
    assert_contains(report, "- Use pnpm, not npm.\n");
    assert_lacks(report, "## 2.");
    for (const char *const *key = ARGS("discounts", "rounding", "patch-autopilot"); *key; key++)
        assert_contains(report, format("- no, use pnpm not npm (turn 2 of `%s`)",
                                       json_text(sample_session("copilot-cli", *key), "id")));
}

static void lines_go_where_the_repositorys_agents_read_them(void **state)
{
    (void)state;
    const struct {
        const char *const *files; /* each with its text; "->" links it to AGENTS.md */
        const char *const *agents;
        const char *chosen;
    } cases[] = {
        {NAMES("README.md", ""), NAMES("claude-code", "codex", "copilot-cli", "cursor", "pi", "qwen-code"),
         "AGENTS.md"},
        {NAMES("AGENTS.md", ""), NAMES("claude-code"), "AGENTS.md"},
        {NAMES("AGENTS.md", ""), NAMES("opencode", "gemini-cli"), "AGENTS.md and GEMINI.md"},
        {NAMES("AGENTS.md", "", "CLAUDE.md", ""), NAMES("claude-code"), "CLAUDE.md"},
        {NAMES("AGENTS.md", "", "CLAUDE.md", ""), NAMES("opencode", "pi"), "AGENTS.md"},
        {NAMES("AGENTS.md", "", "CLAUDE.md", ""), NAMES("claude-code", "codex"), "AGENTS.md and CLAUDE.md"},
        {NAMES("AGENTS.md", "", "CLAUDE.md", "See @AGENTS.md\n"), NAMES("claude-code", "codex"), "AGENTS.md"},
        {NAMES("AGENTS.md", "", "CLAUDE.md", "->"), NAMES("claude-code", "codex"), "AGENTS.md"},
        {NAMES("AGENTS.md", "", ".claude/CLAUDE.md", ""), NAMES("claude-code"), ".claude/CLAUDE.md"},
        {NAMES("CLAUDE.md", ""), NAMES("claude-code", "opencode", "pi"), "CLAUDE.md"},
        {NAMES("CLAUDE.md", ""), NAMES("claude-code", "codex"), "CLAUDE.md and AGENTS.md"},
        {NAMES("CLAUDE.md", ""), NAMES("pi", "codex"), "CLAUDE.md"},
        {NAMES("CLAUDE.md", ""), NAMES("pi", "vscode"), "CLAUDE.md and .github/copilot-instructions.md"},
        {NAMES("CLAUDE.md", ""), NAMES("some-new-agent"), "CLAUDE.md"},
        {NAMES("QWEN.md", ""), NAMES("qwen-code"), "QWEN.md"},
        {NAMES("QWEN.md", ""), NAMES("qwen-code", "cursor"), "AGENTS.md"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (const char *const *file = cases[i].files; *file; file += 2)
            if (text_equal(file[1], "->"))
                assert_int_equal(symlink("AGENTS.md", home_path(format("%zu/%s", i, *file))), 0);
            else
                write_file(format("%zu/%s", i, *file), file[1]);
        uint64_t agents = 0;
        for (const char *const *source = cases[i].agents; *source; source++)
            agents |= agent_bit(*source);
        struct setups setups = {0};
        const char *chosen =
            readers_files_in_words(setups_get(&setups, home_path(format("%zu", i))), agents, test_arena());
        assert_string_equal(format("%zu: %s", i, chosen), format("%zu: %s", i, cases[i].chosen));
        setups_release(&setups);
    }
}

static void a_line_that_two_agents_needed_reaches_both(void **state)
{
    (void)state;
    correct_twice(40, "don't edit generated files");
    story_chat(30, "Add a cart", "no, use pnpm not npm");
    struct log_writer *log = story_begin_with((struct log_start){.client = LOG_CODEX}, 20);
    story_turn(log, "Add a tax", 0, 0);
    story_turn(log, "no, use pnpm not npm", 0, 0);
    story_end(log);
    write_file("shop/CLAUDE.md", "# Shop\n");
    write_bytes("shop/AGENTS.md", "\xff\xfe#\0", 4);
    assert_refused("1,2", 1, "not UTF-8");
    assert_string_equal(read_file("shop/CLAUDE.md"), "# Shop\n");

    remove_path("shop/AGENTS.md");
    succeed(story_run("improve", "--apply", "1,2"));
    assert_contains(read_file("shop/CLAUDE.md"), "- Don't edit generated files.\n- Use pnpm, not npm.\n");
    assert_string_equal(read_file("shop/AGENTS.md"), LESSONS "\n\n- Use pnpm, not npm.\n");
    assert_string_equal(proposals(), "");
    remove_path("shop/AGENTS.md");
    assert_string_equal(proposals(), "2 Use pnpm, not npm.");
}

static void a_repository_of_gemini_sessions_gets_its_file(void **state)
{
    (void)state;
    home_add_sample("gemini-cli");
    write_file("src/acme/shop/AGENTS.md", "Be brief.\n");
    write_file(
        ".gemini/tmp/shop/chats/session-2026-12-25T09-00-second.jsonl",
        quoted("{'sessionId':'second','startTime':'2026-12-25T09:00:00Z'}\n"
               "{'id':'1','type':'user','timestamp':'2026-12-25T09:00:01Z','content':'Add a tax'}\n"
               "{'id':'2','type':'gemini','timestamp':'2026-12-25T09:00:02Z','content':'I ran npm install.'}\n"
               "{'id':'3','type':'user','timestamp':'2026-12-25T09:00:03Z','content':'no, use pnpm not npm'}\n"));
    setenv("DAYBOOK_NOW", "2026-12-25T20:00:00Z", 1);
    succeed(run_daybook("src/acme/shop", NULL, ARGS("improve", "--apply", "1")));
    assert_contains(read_file("src/acme/shop/GEMINI.md"), "Use pnpm, not npm.");
    assert_string_equal(read_file("src/acme/shop/AGENTS.md"), "Be brief.\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(lines_go_where_the_repositorys_agents_read_them),
        HOME_TEST(a_line_that_two_agents_needed_reaches_both),
        HOME_TEST(a_repository_of_gemini_sessions_gets_its_file),
        HOME_TEST(a_correction_takes_two_of_the_users_own_sessions_here),
        HOME_TEST(a_command_is_proposed_while_the_old_one_still_fails),
        HOME_TEST(a_new_file_starts_with_the_commands_that_work),
        HOME_TEST(the_same_choice_twice_writes_nothing_more),
        HOME_TEST(what_the_agents_own_file_says_is_skipped),
        HOME_TEST(line_endings_links_and_modes_are_kept),
        HOME_TEST(a_bad_choice_or_file_writes_nothing),
        HOME_TEST(history_adds_no_line_or_hidden_character_of_its_own),
        HOME_TEST(outside_a_repository_it_asks_for_one),
        HOME_TEST(the_sample_teaches_pnpm_in_the_sessions_that_said_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
