#include "tests/screen/histories.h"
#include "tests/screen/screen.h"

#include "store/util/file.h"

#include <sched.h>
#include <string.h>

static void open_first_session(int columns, int rows)
{
    screen_start(columns, rows);
    screen_wait("turn 1 of");
    screen_keys("<Enter>");
}

static const char *add_working_session(const char *commit)
{
    struct log_writer *log = begin_session(LOG_COPILOT, "acme/shop", 1);
    log_prompt(log, "Round the total");
    log_usage(log, (struct log_tokens){.input = 1000, .output = 10, .credits = 42});
    log_shell(log, "npm test", "first line\nthe platypus passed\nlast line", 0);
    log_edit(log, "cart.js", "const total = sum;\n", "const total = round(sum);\n");
    log_shell(log, "git commit -m 'Add the cart'", format("[main %.7s] Add the cart\n", commit), 0);
    log_shell(log, "gh pr create --fill", "https://github.com/acme/shop/pull/42\n", 0);
    log_reply(log, "Use this:\n\n```js\nround(1.5)\n```");
    return end_session(log);
}

static void add_long_session(void)
{
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 9);
    for (int turn = 1; turn <= 300; turn++) {
        log_prompt(log, format("Question %d.", turn));
        if (turn == 200)
            log_shell(log, "ls", "only the output says wombat", 0);
        log_reply(log, format(turn == 120 || turn == 250 ? "Answer %d has a quokka." : "Answer %d.", turn));
    }
    end_session(log);
}

static void calls_open_to_their_output_and_edits_to_a_diff(void **state)
{
    (void)state;
    add_working_session("1234567");
    open_first_session(120, 40);
    screen_wait("─ $0.42");
    assert_lacks(screen_text(), "platypus");
    screen_keys("jjj<Enter>");
    screen_wait("│ the platypus passed");
    screen_keys("jj<Enter>");
    screen_wait_gone("platypus");
    screen_keys("j<Enter>");
    assert_int_equal(screen_look_of("-const total = sum;").foreground, 1);
    assert_int_equal(screen_look_of("+const total = round(sum);").foreground, 2);
}

static void reasoning_is_rendered_folded_and_unfolded(void **state)
{
    (void)state;
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 1);
    log_prompt(log, "Round the total");
    log_reasoning(log, "**Reading the cart**\n\nStart at `total`.");
    log_reply(log, "Done.");
    end_session(log);
    open_first_session(120, 40);
    screen_wait("▸ Reasoning Reading the cart Start at total.");
    screen_keys("jjj<Enter>");
    screen_wait("│ Start at total.");
    assert_true(screen_look_of("Reading the cart").bold);
    screen_keys("M");
    screen_wait("│ **Reading the cart**");
}

static void copy_takes_what_is_under_the_cursor(void **state)
{
    (void)state;
    const char *id = add_working_session("1234567");
    open_first_session(120, 40);
    screen_wait("cart.js");
    screen_keys("y");
    assert_string_equal(screen_clipboard(), "Round the total");
    screen_keys("Gy");
    assert_string_equal(screen_clipboard(), "round(1.5)\n");
    screen_keys("ky");
    assert_string_equal(screen_clipboard(), "Use this:\n\n```js\nround(1.5)\n```");
    screen_wait("M cart.js");
    screen_keys("<Tab>y");
    assert_string_equal(screen_clipboard(), home_path("src/acme/shop/cart.js"));
    screen_keys("<Esc>y");
    assert_string_equal(screen_clipboard(), id);
}

static void a_long_session_is_read_end_to_end(void **state)
{
    (void)state;
    add_long_session();
    open_first_session(100, 24);
    screen_keys("G");
    screen_wait("Answer 300.");
    screen_keys("KKK");
    screen_wait("turn 298 of 300");
    screen_keys("g");
    screen_wait("turn 1 of 300");
    for (int turn = 2; turn <= 30; turn++) {
        screen_keys("J");
        screen_wait(format("turn %d of 300", turn));
        screen_wait(format("Answer %d.", turn));
    }
    screen_resize(60, 20);
    screen_wait_gone("Sessions");
    screen_wait("turn 30 of 300");
}

static void a_search_opens_at_its_first_match_and_n_goes_on(void **state)
{
    (void)state;
    add_long_session();
    refresh();
    screen_start_with(100, 24, ARGS("--query", "quokka"));
    screen_wait("turn 120 of 300");
    screen_keys("n");
    screen_wait("Answer 250 has a quokka");
    screen_keys("n");
    screen_wait("turn 120 of 300");
    screen_keys("N");
    screen_wait("turn 250 of 300");
}

static void find_looks_in_tool_output_too(void **state)
{
    (void)state;
    add_long_session();
    open_first_session(100, 24);
    screen_keys("/wombat<Enter>");
    screen_wait("turn 200 of 300");
    assert_int_equal(screen_look_of("wombat").background, MATCH_BACKGROUND);
    screen_wait("output says wombat");
    screen_keys("/nowhere<Enter>");
    screen_wait("No match");
}

static void a_turn_of_another_year_says_which(void **state)
{
    (void)state;
    add_session(LOG_CODEX, "acme/shop", 365 * 24, "Last year", "Yes");
    add_session(LOG_CODEX, "acme/shop", 48, "This year", "Yes");
    screen_start(100, 24);
    screen_wait("You Dec 23 1");
    screen_keys("j");
    screen_wait("You Dec 25 2025 1");
}

static void zoom_gives_a_pane_the_screen(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("<Enter>z");
    screen_wait_gone("Sessions");
    assert_lacks(screen_text(), "Files");
    screen_keys("<Esc>");
    screen_wait("Sessions");
}

static void the_wheel_scrolls_the_pane_under_the_mouse(void **state)
{
    (void)state;
    add_long_session();
    open_first_session(100, 24);
    screen_keys("<Esc>");
    screen_wait("Answer 1.");
    screen_wheel(70, 10, true);
    screen_wheel(70, 10, true);
    screen_wait_gone("Answer 1.");
}

static void a_file_leads_to_its_sessions_and_to_the_editor(void **state)
{
    (void)state;
    add_shop_repository();
    add_working_session("1234567");
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 30);
    log_prompt(log, "Explain the cart");
    log_read(log, "cart.js", "export const total = 0;\n");
    log_reply(log, "It holds one total.");
    end_session(log);
    write_program("my-editor", "printf '%s|%s' \"$1\" \"$2\" > \"$HOME/edited\"; exit 3");
    setenv("EDITOR", "my-editor --wait", 1);
    open_first_session(120, 40);
    screen_wait("M cart.js");
    screen_keys("<Tab>e");
    screen_wait("ended with status 3");
    assert_string_equal(read_file("edited"), format("--wait|%s", home_path("src/acme/shop/cart.js")));
    screen_keys("<Enter>");
    screen_wait("Sessions that touched cart.js");
    screen_wait("Explain the cart");
    screen_keys("j<Enter>");
    screen_wait("It holds one total.");
    screen_keys("<Esc>");
    screen_wait_selected("Explain the cart");
}

static void refs_open_the_link_or_show_the_commit(void **state)
{
    (void)state;
    add_working_session(add_shop_repository());
    write_program("xdg-open", "echo \"$*\" > \"$HOME/opened\"");
    open_first_session(120, 40);
    screen_wait("PR #42");
    screen_keys("<Tab><Tab><Enter>");
    screen_wait("Opened https://github.com/acme/shop/pull/42");
    while (!file_exists(home_path("opened")) || !*read_file("opened"))
        sched_yield();
    assert_string_equal(read_file("opened"), "https://github.com/acme/shop/pull/42\n");
    screen_keys("j<Enter>");
    assert_int_equal(screen_look_of("+export const total = 0;").foreground, 2);
}

static void a_link_that_cannot_be_opened_is_copied(void **state)
{
    (void)state;
    add_working_session("1234567");
    open_first_session(120, 40);
    screen_wait("PR #42");
    screen_keys("<Tab><Tab><Enter>");
    screen_wait("(no program opens links here)");
    assert_string_equal(screen_clipboard(), "https://github.com/acme/shop/pull/42");
    write_program("xdg-open", "exit 3");
    screen_keys("<Enter>");
    screen_wait("(xdg-open ended with status 3)");
}

static void only_http_links_are_opened(void **state)
{
    (void)state;
    home_switch("other");
    add_working_session("1234567");
    const char *exported = daybook_ok("export", "--format", "jsonl"), *url = strstr(exported, "\"url\":\"https");
    assert_non_null(url);
    home_switch(NULL);
    write_file("in.jsonl", format("%.*s\"url\":\"file%s", (int)(url - exported), exported, strchr(url + 7, ':')));
    daybook_ok("import", "in.jsonl");
    write_program("xdg-open", "touch \"$HOME/opened\"");
    open_first_session(120, 40);
    screen_wait("PR #42");
    screen_keys("<Tab><Tab><Enter>");
    screen_wait("Only http and https links are opened, and this is file://github.com/acme/shop/pull/42");
    assert_false(file_exists(home_path("opened")));
}

static void the_pager_gets_the_whole_session(void **state)
{
    (void)state;
    add_working_session("1234567");
    setenv("PAGER", "cat > \"$HOME/paged\"; exit 4", 1);
    open_first_session(120, 40);
    screen_keys("p");
    screen_wait("ended with status 4");
    assert_contains(read_file("paged"), "Round the total");
    assert_contains(read_file("paged"), "the platypus passed");
}

static void resume_runs_the_client_in_the_folder_or_says_what_is_missing(void **state)
{
    (void)state;
    const char *id = browse_three_sessions(160, 24);
    screen_keys("r");
    screen_wait("src/acme/shop does not exist");
    write_file("src/acme/shop/file", "");
    screen_keys("r");
    screen_wait("copilot is not installed");
    write_program("copilot", "echo \"$PWD $*\" > \"$HOME/resumed\"; echo 'agent here'; read -r line");
    screen_keys("r");
    screen_wait("agent here");
    assert_terminal_restored();
    screen_keys("<Enter>");
    screen_wait_selected("Fix the flaky checkout");
    assert_contains(read_file("resumed"), id);
    assert_contains(read_file("resumed"), "src/acme/shop ");
}

static void a_session_whose_log_is_gone_is_marked_as_archived(void **state)
{
    (void)state;
    add_session(LOG_CLAUDE, "acme/shop", 3, "Keep me", "Kept.");
    add_session(LOG_CLAUDE, "acme/infra", 4, "Stay", "Staying.");
    refresh();
    char *folder = arena_printf(test_arena(), "%s", home_path("src/acme/shop"));
    for (char *at = folder; *at; at++)
        if (strchr("/._", *at))
            *at = '-';
    remove_path(format(".claude/projects/%s", folder));
    screen_start(100, 24);
    screen_wait("claude archived");
}

static void another_devices_session_has_its_badge_and_opens_nothing_here(void **state)
{
    (void)state;
    const char *shared = home_path("shared");
    home_switch("laptop");
    add_working_session(add_shop_repository());
    daybook_ok("sync", "init", shared, "--device", "laptop");
    daybook_ok("sync");
    home_switch(NULL);
    daybook_ok("sync", "init", shared, "--device", "desk");
    daybook_ok("sync");
    open_first_session(120, 40);
    screen_wait("copilot @laptop");
    screen_wait("M cart.js");
    screen_keys("<Tab>e");
    screen_wait("That file is on laptop");
    screen_keys("<Tab>j<Enter>");
    screen_wait("folder is on laptop");
}

static void an_imported_sessions_commit_is_looked_for_where_daybook_was_started(void **state)
{
    (void)state;
    home_switch("laptop");
    add_working_session(add_shop_repository());
    const char *exported = daybook_ok("export", "--format", "jsonl");
    home_switch(NULL);
    succeed(run_daybook(NULL, exported, ARGS("import", "-")));
    open_first_session(120, 40);
    screen_wait("M cart.js");
    screen_keys("<Tab><Tab>j<Enter>");
    screen_wait("git finds no commit");
}

static void add_turns(struct log_writer *log, int first, int last)
{
    for (int turn = first; turn <= last; turn++) {
        log_prompt(log, format("Question %d.", turn));
        log_reply(log, format("Answer %d.", turn));
    }
    assert_true(log_flush(log, NULL));
}

static void the_end_is_followed_though_no_agent_is_seen_to_run(void **state)
{
    (void)state;
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 9);
    add_turns(log, 1, 20);
    open_first_session(120, 30);
    screen_keys("G");
    screen_wait("turn 20 of 20");
    add_turns(log, 21, 21);
    screen_wait("turn 21 of 21");
    log_prompt(log, "One more.");
    assert_true(log_flush(log, NULL));
    screen_wait("turn 22 of 22");
    log_reply(log, "The same turn grew.");
    assert_true(log_flush(log, NULL));
    screen_wait("▌The same turn grew.");
    add_turns(log, 23, 80);
    screen_wait("turn 80 of 80");
    screen_keys("KK");
    screen_wait("turn 79 of 80");
    add_turns(log, 81, 81);
    screen_wait("turn 79 of 81");
    end_session(log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(calls_open_to_their_output_and_edits_to_a_diff),
        SCREEN_TEST(reasoning_is_rendered_folded_and_unfolded),
        SCREEN_TEST(copy_takes_what_is_under_the_cursor),
        SCREEN_TEST(a_long_session_is_read_end_to_end),
        SCREEN_TEST(the_end_is_followed_though_no_agent_is_seen_to_run),
        SCREEN_TEST(a_search_opens_at_its_first_match_and_n_goes_on),
        SCREEN_TEST(find_looks_in_tool_output_too),
        SCREEN_TEST(a_turn_of_another_year_says_which),
        SCREEN_TEST(zoom_gives_a_pane_the_screen),
        SCREEN_TEST(the_wheel_scrolls_the_pane_under_the_mouse),
        SCREEN_TEST(a_file_leads_to_its_sessions_and_to_the_editor),
        SCREEN_TEST(refs_open_the_link_or_show_the_commit),
        SCREEN_TEST(a_link_that_cannot_be_opened_is_copied),
        SCREEN_TEST(only_http_links_are_opened),
        SCREEN_TEST(the_pager_gets_the_whole_session),
        SCREEN_TEST(resume_runs_the_client_in_the_folder_or_says_what_is_missing),
        SCREEN_TEST(a_session_whose_log_is_gone_is_marked_as_archived),
        SCREEN_TEST(another_devices_session_has_its_badge_and_opens_nothing_here),
        SCREEN_TEST(an_imported_sessions_commit_is_looked_for_where_daybook_was_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
