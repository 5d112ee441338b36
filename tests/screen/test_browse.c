#include "tests/screen/histories.h"
#include "tests/screen/screen.h"
#include "ui/core/actions.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static void says_where_it_looked_when_there_is_no_history(void **state)
{
    (void)state;
    screen_start_cold(80, 24);
    screen_wait("No history found yet");
    screen_wait("daybook --demo");
    screen_wait("~/.copilot");
    screen_wait("~/.config/Code/User and 9 more");
    screen_wait("~/.agentlog");
    screen_keys("!");
    screen_wait("~/.vscode-server/data/User");
}

static void the_list_goes_flat_and_to_one_line_and_stays_so(void **state)
{
    (void)state;
    add_session(LOG_CODEX, "acme/infra", 5, "Rotate the keys", "Done.");
    browse_three_sessions(80, 24);
    screen_keys("jf");
    screen_wait_gone("▾ acme/shop");
    screen_wait_selected("Add coupon codes");
    screen_wait_order("Rotate the keys", "Add coupon codes  ");
    screen_wait("acme/infra · codex · 1 turn");
    screen_keys("v");
    screen_wait_gone("codex · 1 turn");
    screen_keys("q");
    assert_int_equal(screen_wait_exit(), 0);

    screen_start(80, 24);
    screen_wait_selected("Fix the flaky");
    assert_contains(screen_row("Rotate the keys"), "infra    5h");
    screen_keys("j");
    screen_wait_selected("Rotate the keys");
    screen_keys(" Z]f");
    screen_wait("▾ acme/shop");
    screen_wait_selected("Rotate the keys");
    screen_wait_gone("copilot · main");
}

static void search_draws_count_rows_and_snippets_together(void **state)
{
    (void)state;
    browse_three_sessions(120, 24);
    screen_keys("/retr");
    screen_wait("2 found");
    assert_lacks(screen_text(), "Add coupon codes");
    assert_contains(screen_text(), "turn: The retry budget");
    assert_int_equal(screen_look_of("retry budget").background, MATCH_BACKGROUND);
    screen_keys("y budget");
    screen_wait("1 found");
    screen_wait_selected("Raise gateway");
    screen_keys(" zzz qqq xxx yyy");
    screen_wait("No session matches");
    screen_keys("<Esc>");
    screen_wait("Add coupon codes");
}

static void arrows_move_while_typing_and_enter_keeps_the_filter(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("/retry");
    screen_wait("2 found");
    screen_keys("<Down><Down>");
    screen_wait_selected("Raise gateway");
    screen_keys("<Enter>kk");
    screen_wait_selected("Fix the flaky");
    assert_contains(screen_text(), "2 found");
}

static void snippets_follow_scrolling(void **state)
{
    (void)state;
    for (int i = 1; i <= 45; i++)
        add_session(LOG_CODEX, "acme/shop", i, format("Task %d", i), format("The needle is number%d", i));
    refresh();
    screen_start_with(100, 14, ARGS("--query", "needle"));
    screen_wait("45 found");
    screen_keys("G");
    screen_wait_selected("needle is number45");
}

static void pasted_text_is_searched_for_and_never_taken_as_keys(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_paste("gateway\nbudget -q");
    screen_wait("/ gateway budget -q");
    screen_wait("1 found");
    screen_paste(format("%01000d", 7));
    screen_wait("the limit is 1,000 characters");
}

static void repositories_fold(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("<Space>");
    screen_wait_selected("▸ acme/shop");
    screen_wait_gone("Add coupon codes");
    screen_keys("<Enter>");
    screen_wait("Add coupon codes");
    screen_keys("]");
    screen_wait_selected("Raise gateway");
    screen_keys("Z");
    screen_wait_selected("▸ acme/infra");
}

static void subagents_nest_under_their_parent(void **state)
{
    (void)state;
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 1);
    log_prompt(log, "Audit the tokens");
    log_subagent_end(log_subagent_begin(log, "Explore", "Find expiry", NULL), "Expiry is in zanzibar.js");
    log_reply(log, "Done.");
    end_session(log);
    screen_start(100, 24);
    screen_wait("╰ Find expiry");
    screen_keys("j");
    screen_wait("Expiry is in zanzibar.js");
    screen_keys("<Space>");
    screen_wait_gone("╰ Find expiry");
    screen_keys("/zanzibar");
    screen_wait("1 found");
    screen_wait("Expiry is in zanzibar.js");
}

static void the_agent_key_goes_through_the_agents_that_have_sessions(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("a");
    screen_wait_gone("Raise gateway");
    screen_keys("a");
    screen_wait_selected("Raise gateway");
    screen_wait_gone("Add coupon codes");
    screen_keys("a");
    screen_wait("Add coupon codes");
    assert_contains(screen_text(), "Raise gateway");
}

static void a_dot_narrows_to_the_repository_started_in(void **state)
{
    (void)state;
    add_shop_repository();
    assert_int_equal(chdir(home_path("src/acme/shop")), 0);
    browse_three_sessions(80, 24);
    screen_keys(".");
    screen_wait_gone("Raise gateway");
    assert_contains(screen_text(), "Add coupon codes");
    screen_keys(".");
    screen_wait("Raise gateway");
}

static void empty_sessions_wait_until_asked_for(void **state)
{
    (void)state;
    end_session(begin_session(LOG_COPILOT, "acme/blank", 5));
    browse_three_sessions(80, 24);
    assert_lacks(screen_text(), "acme/blank");
    screen_keys("E");
    screen_wait("acme/blank");
}

static void new_sessions_and_turns_appear_and_the_selection_stays(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("j");
    screen_wait_selected("Add coupon codes");
    struct log_writer *log = begin_session(LOG_COPILOT, "acme/shop", 0);
    log_prompt(log, "Ship it now");
    log_reply(log, "Shipping.");
    assert_true(log_flush(log, NULL));
    screen_wait("Ship it now");
    screen_wait_selected("Add coupon codes");
    screen_keys("kk");
    screen_wait("Shipping.");
    log_prompt(log, "And tag the release");
    end_session(log);
    screen_wait("And tag the release");
}

static void skipped_records_get_a_quiet_notice(void **state)
{
    (void)state;
    append_file(format(".copilot/session-state/%s/events.jsonl", add_three_sessions()), "{broken\n");
    screen_start_cold(160, 24);
    screen_wait("1 skipped (!)");
    screen_keys("!");
    screen_wait("/events.jsonl:");
}

static void the_mouse_selects_opens_and_switches_views(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_click("Raise gateway");
    screen_wait_selected("Raise gateway");
    screen_click("Raise gateway timeouts        3d");
    screen_wait("Enter unfold");
    screen_click("Standup");
    screen_wait_gone("Sessions");
}

static void a_damaged_index_is_built_again(void **state)
{
    (void)state;
    add_three_sessions();
    write_file(".cache/daybook/index.db", format("%08192d", 1));
    screen_start_cold(80, 24);
    screen_wait("Raise gateway timeouts");
}

static void an_index_that_is_damaged_or_removed_while_open_is_built_again(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    for (const char *const *file = ARGS("index.db-wal", "index.db-shm", "index.db"); *file; file++)
        unlink(home_path(format(".cache/daybook/%s", *file)));
    screen_keys("/gateway");
    screen_wait("1 found");
    screen_wait("The retry budget");
    run_sqlite(".cache/daybook/index.db", "PRAGMA wal_checkpoint(TRUNCATE)");
    write_file(".cache/daybook/index.db", format("%08192d", 1));
    screen_keys("<Ctrl-U>coupon");
    screen_wait("1 found");
    screen_wait_selected("Add coupon codes");
}

static void without_a_refresh_or_an_index_it_says_how_to_get_one(void **state)
{
    (void)state;
    add_three_sessions();
    screen_start_with(80, 24, ARGS("--no-refresh"));
    screen_wait("There is no index yet");
    screen_keys("R");
    screen_wait("Raise gateway timeouts");
}

static void help_takes_two_columns_of_a_wide_screen(void **state)
{
    (void)state;
    browse_three_sessions(160, 60);
    screen_keys("?");
    assert_contains(screen_row("Views"), "Reading");
    for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        assert_contains(screen_text(), ACTIONS[action].help);
}

static void it_is_usable_while_another_daybook_indexes(void **state)
{
    (void)state;
    add_three_sessions();
    refresh();
    add_session(LOG_CODEX, "acme/infra", 1, "Rotate the keys", "Done");
    int lock = open(home_path(".cache/daybook/refresh.lock"), O_RDWR | O_CLOEXEC);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    screen_start_cold(100, 24);
    screen_wait("another daybook is indexing");
    screen_keys("/coupon");
    screen_wait("1 found");
    close(lock);
    screen_wait("4 sessions");
    screen_wait_selected("Add coupon codes");
}

static void help_lists_the_keys_and_can_be_searched(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("?/pager<Enter>");
    screen_wait_selected("$PAGER");
    screen_keys("<Esc><Esc>");
    screen_wait_selected("Fix the flaky checkout");
}

static void the_headers_count_follows_the_index_in_other_views(void **state)
{
    (void)state;
    browse_three_sessions(100, 24);
    screen_keys("s");
    screen_wait_gone("Sessions");
    add_session(LOG_CODEX, "acme/infra", 1, "Rotate the keys", "Done");
    screen_wait("4 sessions\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(says_where_it_looked_when_there_is_no_history),
        SCREEN_TEST(the_list_goes_flat_and_to_one_line_and_stays_so),
        SCREEN_TEST(search_draws_count_rows_and_snippets_together),
        SCREEN_TEST(arrows_move_while_typing_and_enter_keeps_the_filter),
        SCREEN_TEST(snippets_follow_scrolling),
        SCREEN_TEST(pasted_text_is_searched_for_and_never_taken_as_keys),
        SCREEN_TEST(repositories_fold),
        SCREEN_TEST(subagents_nest_under_their_parent),
        SCREEN_TEST(the_agent_key_goes_through_the_agents_that_have_sessions),
        SCREEN_TEST(a_dot_narrows_to_the_repository_started_in),
        SCREEN_TEST(empty_sessions_wait_until_asked_for),
        SCREEN_TEST(new_sessions_and_turns_appear_and_the_selection_stays),
        SCREEN_TEST(skipped_records_get_a_quiet_notice),
        SCREEN_TEST(the_mouse_selects_opens_and_switches_views),
        SCREEN_TEST(a_damaged_index_is_built_again),
        SCREEN_TEST(an_index_that_is_damaged_or_removed_while_open_is_built_again),
        SCREEN_TEST(without_a_refresh_or_an_index_it_says_how_to_get_one),
        SCREEN_TEST(help_takes_two_columns_of_a_wide_screen),
        SCREEN_TEST(it_is_usable_while_another_daybook_indexes),
        SCREEN_TEST(help_lists_the_keys_and_can_be_searched),
        SCREEN_TEST(the_headers_count_follows_the_index_in_other_views),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
