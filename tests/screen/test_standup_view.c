#include "tests/screen/screen.h"
#include "tests/support/work.h"

static void write_work(void)
{
    shop_create();
    struct log_writer *log = work_begin(LOG_COPILOT, "topic", "2026-12-25T09:00:00Z", "Add coupons");
    work_edit(log, "coupon.js");
    work_commit(log, shop_commit_on("topic", "coupon.js", "2026-12-25T09:00:05Z"));
    for (int turn = 0; turn < 12; turn++) {
        log_reply(log, "Ok.");
        log_prompt(log, format("Step %d", turn));
    }
    log_reply(log, "Ok.");
    log_prompt(log, "Now send it for review");
    work_open_pr(log, SHOP_PR(42));
    work_end(log, "Opened.");
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-23T09:00:00Z", "Wednesday's question"), "Answered.");
}

static void the_report_shows_before_gh_has_answered(void **state)
{
    (void)state;
    write_work();
    gh_answers(gh_pr(42, "MERGED", "2026-12-25T10:00:00Z"), "[]");
    write_program("gh", "while [ ! -e \"$HOME/go\" ]; do sleep 0.02; done\ncat \"$HOME/gh.$2\"\n");
    screen_start(80, 24);
    screen_keys("s");
    screen_wait("#42 state unknown");
    screen_wait("In Progress");
    write_file("go", "");
    screen_wait("PR #42 is merged");
    screen_wait("Done");
    screen_keys("y");
    assert_string_equal(screen_clipboard(), daybook_ok("standup"));
}

static void enter_opens_the_turn_behind_the_reason(void **state)
{
    (void)state;
    write_work();
    screen_start(80, 24);
    screen_keys("s");
    screen_wait("gh is not installed");
    screen_keys("j");
    screen_wait_selected("PR #42 is not known to be merged");
    screen_keys("<Enter>");
    screen_wait("Now send it for review");
    screen_keys("<Esc>");
    screen_wait_selected("PR #42 is not known to be merged");
}

static void keys_widen_and_narrow_the_window(void **state)
{
    (void)state;
    write_work();
    screen_start(80, 24);
    screen_keys("s");
    screen_wait("last 24 hours");
    screen_wait("coupon.js");
    assert_lacks(screen_text(), "Wednesday's question");
    screen_keys("w");
    screen_wait("last 3 days");
    screen_wait("1 other session changed nothing");
    screen_keys("G<Enter>");
    screen_wait("Wednesday's question");
    screen_keys("W");
    screen_wait_gone("Wednesday's question");
}

static void an_empty_window_says_what_to_do(void **state)
{
    (void)state;
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-01T09:00:00Z", "Old"), "Ok.");
    screen_start(100, 24);
    screen_keys("s");
    screen_wait("The last before that was on Tuesday 2026-12-01.");
    screen_wait("Press w to show it.");
    screen_keys("w");
    screen_wait("1 session changed nothing");
    screen_wait("Old");
}

static void write_day(void)
{
    shop_create();
    struct log_writer *log =
        work_begin(LOG_COPILOT, "tax", "2026-12-25T08:00:00Z", "do https://github.com/acme/shop/issues/17");
    work_edit(log, "tax.js");
    log_shell(log, "gh pr create --title 'Round tax' && gh pr merge --squash", SHOP_PR(42), 0);
    work_end(log, "Merged.");
    log = work_begin(LOG_CLAUDE, "cart", "2026-12-25T09:00:00Z", "Tidy the cart");
    work_edit(log, "cart.js");
    work_end(log, "Keep the old API?");
    work_end(work_begin(LOG_CODEX, "main", "2026-12-25T10:00:00Z", "What is a coupon"), "A code.");
    write_file(".config/daybook/config.ini", "[privacy]\noffline = true\n");
}

static void the_whole_screen(void **state)
{
    (void)state;
    write_day();
    screen_start(80, 26);
    screen_keys("s");
    screen_wait_whole(
        " daybook   Browse  Standup **\n"
        "╭ Standup **─ last 24 hours ─╮\n"
        "│ ✓ Done  1                                                                    │\n"
        "│                                                                              │\n"
        "│ Round tax                                                    acme/shop · tax │\n"
        "│   Pull request merged                                                     3h │\n"
        "│   Why      PR #42 is merged                                                  │\n"
        "│   Files    tax.js                                                            │\n"
        "│   PR       #42 merged · https://github.com/acme/shop/pull/42                 │\n"
        "│   Issue    #17 · https://github.com/acme/shop/issues/17                      │\n"
        "│                                                                              │\n"
        "│ ● In Progress  1                                                             │\n"
        "│                                                                              │\n"
        "│ Tidy the cart                                               acme/shop · cart │\n"
        "│   Edited 1 file, waiting for an answer                                    2h │\n"
        "│   Why      The last turn ended with a question                               │\n"
        "│   Files    cart.js                                                           │\n"
        "│                                                                              │\n"
        "│ ! Loose ends  1                                                              │\n"
        "│                                                                              │\n"
        "│ Tidy the cart                                                      acme/shop │\n"
        "│   Waiting for an answer · Keep the old API?                                  │\n"
        "│                                                                              │\n"
        "│ ▸ 1 other session changed nothing                                            │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        " y copy  f format  x leave out  Enter open  w wider  **\n");
}

static void what_is_copied_follows_the_format_and_what_was_left_out(void **state)
{
    (void)state;
    write_day();
    write_file(".config/daybook/config.ini", "[privacy]\noffline = true\n[standup]\nformat = short\n");
    screen_start(100, 24);
    screen_keys("s");
    screen_wait("- **acme/shop**");
    screen_keys("jxf");
    screen_wait("slack");
    screen_wait_selected("Tidy the cart");
    screen_wait_selected("left out");
    screen_keys("jxwy");
    screen_wait("last 3 days");
    const char *copied = screen_clipboard();
    assert_contains(copied, "*acme/shop*\n• ✅ Round tax — pull request merged · " SHOP_PR(42));
    assert_lacks(copied, "Tidy");
    assert_lacks(copied, "changed nothing");
    screen_keys("kx");
    screen_wait("waiting for an answer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_report_shows_before_gh_has_answered),
        SCREEN_TEST(enter_opens_the_turn_behind_the_reason),
        SCREEN_TEST(keys_widen_and_narrow_the_window),
        SCREEN_TEST(the_whole_screen),
        SCREEN_TEST(what_is_copied_follows_the_format_and_what_was_left_out),
        SCREEN_TEST(an_empty_window_says_what_to_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
