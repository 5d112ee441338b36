#include "store/util/process.h"
#include "store/util/text.h"
#include "tests/screen/histories.h"
#include "tests/screen/screen.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

static void quitting_gives_the_terminal_back(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("q");
    assert_int_equal(screen_wait_exit(), 0);
    assert_terminal_restored();
}

static void a_crash_gives_the_terminal_back(void **state)
{
    (void)state;
    static const int SIGNALS[] = {SIGSEGV, SIGABRT};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        /* It then starts no more threads. ThreadSanitizer itself dies of a signal that comes while one starts. */
        screen_start_with(80, 24, ARGS("--no-refresh"));
        screen_wait("There is no index yet");
        screen_signal(SIGNALS[i]);
        assert_int_not_equal(screen_wait_exit(), 0);
        assert_terminal_restored();
    }
}

static void a_hang_up_ends_it(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_hang_up();
    assert_int_equal(screen_wait_exit(), 0);
}

static void it_suspends_to_the_shell_and_comes_back(void **state)
{
    (void)state;
    add_three_sessions();
    setenv("PS1", "shell> ", 1);
    screen_run(80, 24, ARGS("sh", "-i"));
    screen_keys(format("'%s'<Enter>", process_self()));
    screen_wait("The retry loop never reset.");
    screen_keys("<Ctrl-Z>");
    screen_wait("Stopped");
    assert_lacks(screen_text(), "Sessions");
    screen_keys("fg; echo ended with $?<Enter>");
    screen_wait("The retry loop never reset.");
    screen_paste("coupon");
    screen_wait("1 found");
    screen_keys("<Ctrl-C>");
    screen_wait("ended with 0");
    screen_keys("exit<Enter>");
    assert_int_equal(screen_wait_exit(), 0);
}

static void a_dumb_terminal_is_told_what_works(void **state)
{
    (void)state;
    setenv("TERM", "dumb", 1);
    screen_start(200, 24);
    assert_int_equal(screen_wait_exit(), 1);
    assert_contains(screen_text(), "TERM=dumb");
    assert_terminal_restored();
}

static void an_unknown_terminal_is_taken_for_xterm(void **state)
{
    (void)state;
    setenv("TERM", "terminal-of-the-future", 1);
    browse_three_sessions(80, 24);
    screen_keys("<Down>");
    screen_wait_selected("Add coupon codes");
}

static void the_c_locale_still_reads_and_draws_utf8(void **state)
{
    (void)state;
    setenv("LANG", "C", 1);
    add_session(LOG_COPILOT, "acme/shop", 1, "修复登录", "Café 😀");
    screen_start(80, 24);
    screen_wait("Café 😀");
    screen_keys("/登录");
    screen_wait("1 found");
}

static void wide_characters_keep_their_columns(void **state)
{
    (void)state;
    add_session(LOG_COPILOT, "acme/shop", 1, "😀 修复登录页面的错误，然后运行所有的测试并提交", "好的 😀");
    screen_start(80, 24);
    screen_wait("好的 😀");
    const char *rest = strstr(screen_text(), "╭"), *row;
    for (size_t length; text_next_line(&rest, &row, &length) && *rest;)
        assert_int_equal(text_width(row, length), 80);
}

static void escape_sequences_in_history_never_reach_the_terminal(void **state)
{
    (void)state;
    add_session(LOG_COPILOT, "acme/shop", 1, "\033]0;owned\a title",
                "a\033[2Jb &#27;[31m\r\xc2\x9b"
                "1m end");
    screen_start(120, 24);
    screen_wait("a␛[2Jb ␛[31m");
    assert_lacks(screen_output(), "\033]0;");
    assert_lacks(screen_output(), "\xc2\x9b");
}

static void a_tiny_window_shows_one_pane_at_a_time(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_resize(50, 14);
    screen_wait_gone("The retry loop");
    screen_keys("<Enter>");
    screen_wait("The retry loop");
    screen_resize(10, 3);
    screen_keys("<Esc>j");
    screen_wait_selected("Add");
    screen_resize(80, 24);
    screen_wait("Coupons take a percentage off.");
}

static void eight_colours_still_show_the_selection_and_the_matches(void **state)
{
    (void)state;
    setenv("TERM", "xterm", 1);
    add_three_sessions();
    screen_start_with(120, 24, ARGS("--query", "flaky"));
    screen_wait("1 found");
    struct screen_look selected = screen_look_of("shop     2h"), match = screen_look_of("flaky checkout  ");
    assert_int_equal(selected.foreground, 0);
    assert_int_equal(selected.background, 6);
    assert_int_equal(match.foreground, 0);
    assert_int_equal(match.background, 3);
}

static void no_color_leaves_only_attributes(void **state)
{
    (void)state;
    setenv("NO_COLOR", "1", 1);
    add_three_sessions();
    screen_start(80, 24);
    screen_wait("The retry loop never reset.");
    assert_true(screen_look_of("Fix the flaky checkout        2h").reverse);
    assert_int_equal(screen_look_of("acme/infra").foreground, -1);
    assert_int_equal(screen_look_of("codex").foreground, -1);
}

static void the_config_sets_keys_colours_ascii_and_the_mouse(void **state)
{
    (void)state;
    write_config("[keys]\ndown = x\nsearch = f\n[colors]\nrepository = red\n[ui]\nascii = true\nmouse = false\n");
    browse_three_sessions(80, 24);
    assert_int_equal(screen_look_of("acme/infra").foreground, 1);
    screen_wait("f search");
    screen_keys("jx");
    screen_wait("Coupons take a percentage off.");
    screen_keys("c");
    screen_wait_gone("Sessions -");
    assert_true(text_is_ascii(screen_output(), strlen(screen_output())));
    assert_lacks(screen_output(), "1000h");
}

static void a_mistake_in_the_config_is_named_before_the_screen_is_taken(void **state)
{
    (void)state;
    write_config("[keys]\n\nup = Hyper-X\n");
    screen_start_cold(200, 24);
    assert_int_equal(screen_wait_exit(), 2);
    assert_contains(screen_text(), "config.ini:3: 'Hyper-X' is not a key");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(quitting_gives_the_terminal_back),
        SCREEN_TEST(a_crash_gives_the_terminal_back),
        SCREEN_TEST(a_hang_up_ends_it),
        SCREEN_TEST(it_suspends_to_the_shell_and_comes_back),
        SCREEN_TEST(a_dumb_terminal_is_told_what_works),
        SCREEN_TEST(an_unknown_terminal_is_taken_for_xterm),
        SCREEN_TEST(the_c_locale_still_reads_and_draws_utf8),
        SCREEN_TEST(wide_characters_keep_their_columns),
        SCREEN_TEST(escape_sequences_in_history_never_reach_the_terminal),
        SCREEN_TEST(a_tiny_window_shows_one_pane_at_a_time),
        SCREEN_TEST(eight_colours_still_show_the_selection_and_the_matches),
        SCREEN_TEST(no_color_leaves_only_attributes),
        SCREEN_TEST(the_config_sets_keys_colours_ascii_and_the_mouse),
        SCREEN_TEST(a_mistake_in_the_config_is_named_before_the_screen_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
