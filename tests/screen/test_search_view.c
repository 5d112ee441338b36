/* The list while there are words in the search box. */
#include "tests/screen/histories.h"
#include "tests/screen/screen.h"

static void the_best_is_first_and_o_goes_back_to_repositories(void **state)
{
    (void)state;
    add_session(LOG_COPILOT, "acme/infra", 90, "Drain the queue", "The queue is drained.");
    add_session(LOG_COPILOT, "acme/shop", 1, "Tidy up", "There is a queue somewhere in all of this code.");
    screen_start(160, 24);
    screen_wait_selected("Tidy up");
    screen_keys("/queue<Enter>");
    screen_wait("2 found");
    screen_wait_selected("Drain the queue");
    assert_contains(screen_row("  Tidy up"), "shop");
    assert_lacks(screen_text(), "▾ acme");
    screen_keys("o");
    screen_wait("▾ acme/infra");
    screen_wait_selected("Tidy up");
}

static void near_hits_say_what_was_changed(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("/cuopon");
    screen_wait("cuopon → coupon");
    screen_wait("1 near · 0 found");
    screen_wait_selected("Add coupon codes");
    screen_wait_order("Near matches", "cuopon → coupon");
    screen_wait("Coupons take a percentage off.");
    assert_int_equal(screen_look_of("coupon codes  ").background, MATCH_BACKGROUND);
    screen_keys("<Ctrl-U>retry budget");
    screen_wait("without budget");
    screen_wait_selected("Raise gateway");
    screen_keys("<Down>");
    screen_wait_selected("Fix the flaky");
    screen_keys("<Ctrl-U>xqzzyv");
    screen_wait("No session matches");
    screen_wait("Looked in prompts");
}

static void add_session_with_output(void)
{
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 1);
    struct buf output = {0};
    log_prompt(log, "Run the suite");
    for (int i = 0; i < 12; i++)
        log_shell(log, "true", "", 0);
    buf_puts(&output, "socket opened\n");
    buf_repeat(&output, "passed\n", 80);
    buf_puts(&output, "socket closed with EHOSTDOWN\n");
    buf_repeat(&output, "passed\n", 80);
    log_shell(log, "npm test 2>&1 | tail -200", arena_take(test_arena(), &output), 0);
    log_reply(log, "All is well.");
    end_session(log);
}

static void enter_opens_the_call_at_the_line_that_matched(void **state)
{
    (void)state;
    add_session_with_output();
    screen_start(100, 24);
    screen_keys("/socket closed");
    screen_wait(" 1 found");
    screen_wait("output: socket closed");
    screen_keys("<Enter><Enter>");
    screen_wait("│ socket closed with EHOSTDOWN");
    assert_lacks(screen_text(), "socket opened");
}

static void output_joins_the_list_below_the_cursor(void **state)
{
    (void)state;
    add_session_with_output();
    add_session(LOG_COPILOT, "acme/infra", 90, "Explain this", "EHOSTDOWN means that it is down.");
    screen_start(100, 24);
    screen_keys("/ehostdown");
    screen_wait("/ ehostdown");
    screen_wait("output: ");
    screen_wait(" 2 found");
    assert_lacks(screen_text(), "at least");
    screen_wait_selected("Explain this");
}

static void a_minute_that_may_mean_a_month_gets_a_hint(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("/since:1m");
    screen_wait("for months write 1mo");
    screen_keys("o");
    screen_wait("3 found");
    assert_lacks(screen_text(), "for months");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_best_is_first_and_o_goes_back_to_repositories),
        SCREEN_TEST(near_hits_say_what_was_changed),
        SCREEN_TEST(enter_opens_the_call_at_the_line_that_matched),
        SCREEN_TEST(output_joins_the_list_below_the_cursor),
        SCREEN_TEST(a_minute_that_may_mean_a_month_gets_a_hint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
