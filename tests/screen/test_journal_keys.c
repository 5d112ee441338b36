#include "tests/screen/histories.h"
#include "tests/screen/screen.h"

static void stars_come_and_go(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("*");
    screen_wait_selected("★ Fix the flaky");
    screen_keys("*");
    screen_wait_gone("★");
}

static void tags_are_saved_counted_and_searchable(void **state)
{
    (void)state;
    const char *id = browse_three_sessions(80, 24);
    screen_keys("Tbug urgent<Enter>");
    screen_wait("│ #bug #urgent");
    screen_keys("T-urgent<Enter>jTbug<Enter>#");
    screen_wait("2 sessions");
    screen_wait_gone("│ #urgent");
    screen_keys("<Enter>");
    screen_wait("/ tag:bug");
    screen_wait("2 found");
    assert_sql("bug", "SELECT tag FROM session_tags WHERE session_id = '%s'", id);
}

static void a_note_is_added_edited_and_removed(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("mask about timers<Enter>");
    screen_wait("Saved the note");
    screen_wait("Note ┃ ask about timers");
    screen_keys("<Enter>gm<Ctrl-W>clocks<Enter>");
    screen_wait("Note ┃ ask about clocks");
    assert_sql("ask about clocks", "SELECT note FROM session_notes");
    screen_keys("gm<Ctrl-U><Enter>");
    screen_wait_gone("Note ┃");
}

static void a_new_note_shows_above_turns_that_fill_the_pane(void **state)
{
    (void)state;
    add_session(LOG_COPILOT, "acme/shop", 1, "Count", "- 1\n- 2\n- 3\n- 4\n- 5\n- 6\n- 7\n- 8\n- 9\n- 10\n- 11\n- 12");
    screen_start(80, 24);
    screen_wait("turn 1 of 1");
    screen_keys("mask finance about this before the next release<Enter>");
    screen_wait("│ Note ┃ ask finance about this before ");
    screen_wait("│      ┃ the next release");
}

static void a_name_replaces_the_title_until_it_is_emptied(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("C<Ctrl-U>Timer bug<Enter>");
    screen_wait_selected("Timer bug");
    screen_keys("C<Ctrl-U><Enter>");
    screen_wait_selected("Fix the flaky checkout");
}

static void hiding_asks_first_and_says_where_the_files_are(void **state)
{
    (void)state;
    const char *id = browse_three_sessions(200, 24);
    screen_keys("X");
    screen_wait("Hide \"Fix the flaky checkout\"");
    screen_keys("n");
    screen_wait_gone("Hide");
    assert_sql("3", "SELECT count(*) FROM sessions");
    screen_keys("Xy");
    screen_wait(format(".copilot/session-state/%s", id));
    screen_wait_selected("Add coupon codes");
    assert_sql("0", "SELECT count(*) FROM sessions WHERE id = '%s'", id);
}

static void a_commit_is_bound_and_unbound(void **state)
{
    (void)state;
    const char *hash = add_shop_repository(), *id = browse_three_sessions(160, 24);
    screen_keys("B<Enter>");
    screen_wait(format("%.7s bound Add the cart", hash));
    assert_sql(format("%s|%s", hash, id), "SELECT commit_hash, session_id FROM commit_bindings");
    screen_keys("U<Enter>");
    screen_wait(format("%.7s unbound", hash));
    assert_sql("0", "SELECT count(*) FROM commit_bindings");
}

static void marks_show_without_a_refresh_of_the_sources(void **state)
{
    (void)state;
    add_three_sessions();
    refresh();
    add_session(LOG_CODEX, "acme/late", 1, "Not indexed", "No.");
    screen_start_with(80, 24, ARGS("--no-refresh"));
    screen_wait_selected("Fix the flaky checkout");
    screen_keys("*");
    screen_wait_selected("★ Fix the flaky");
    assert_lacks(screen_text(), "Not indexed");
}

static void a_mark_made_just_before_quitting_is_kept(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("Tlast<Enter>q");
    assert_int_equal(screen_wait_exit(), 0);
    assert_sql("last", "SELECT tag FROM session_tags");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(stars_come_and_go),
        SCREEN_TEST(tags_are_saved_counted_and_searchable),
        SCREEN_TEST(a_note_is_added_edited_and_removed),
        SCREEN_TEST(a_new_note_shows_above_turns_that_fill_the_pane),
        SCREEN_TEST(a_name_replaces_the_title_until_it_is_emptied),
        SCREEN_TEST(hiding_asks_first_and_says_where_the_files_are),
        SCREEN_TEST(a_commit_is_bound_and_unbound),
        SCREEN_TEST(marks_show_without_a_refresh_of_the_sources),
        SCREEN_TEST(a_mark_made_just_before_quitting_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
